#include "rules/engine/program/writes.h"

/* Symbols are numbered as their first write is met, so those of one part of the code share a page. */
enum { PAGE_WORDS = 4, PAGE_BITS = PAGE_WORDS * 64 };

typedef struct {
    guint64 words[PAGE_WORDS];
    guint64 digest; /* 0 until it is asked for */
} Bits;

typedef struct {
    guint32 number;
    const Bits *bits;
} Page;

struct Writes {
    guint32 unnamed, count;
    const Page *pages; /* in order of their numbers */
};

static bool bits_include(const Bits *outer, const Bits *inner)
{
    guint64 missing = 0;
    for (guint i = 0; i < PAGE_WORDS && outer != inner; i++)
        missing |= inner->words[i] & ~outer->words[i];
    return !missing;
}

static const Bits *bits_join(Arena *arena, const Bits *a, const Bits *b)
{
    if (bits_include(a, b))
        return a;
    if (bits_include(b, a))
        return b;
    Bits *both = ARENA_NEW(arena, Bits, 1);
    for (guint i = 0; i < PAGE_WORDS; i++)
        both->words[i] = a->words[i] | b->words[i];
    return both;
}

static bool includes_all(const Writes *outer, const Writes *inner)
{
    if (!outer || !inner || outer == inner)
        return !inner || outer == inner;
    for (guint i = 0, k = 0; i < inner->count; i++) {
        while (k < outer->count && outer->pages[k].number < inner->pages[i].number)
            k++;
        if (k == outer->count || outer->pages[k].number != inner->pages[i].number ||
            !bits_include(outer->pages[k].bits, inner->pages[i].bits))
            return false;
    }
    return !(inner->unnamed & ~outer->unnamed);
}

/* Always a new set. */
static const Writes *merge(Arena *arena, const Writes *a, const Writes *b)
{
    g_autofree Page *pages = g_new(Page, a->count + b->count + 1);
    guint count = 0;
    for (guint i = 0, k = 0; i < a->count || k < b->count;) {
        bool a_is_next = k == b->count || (i < a->count && a->pages[i].number <= b->pages[k].number);
        Page page = a_is_next ? a->pages[i++] : b->pages[k++];
        if (count && pages[count - 1].number == page.number)
            pages[count - 1].bits = bits_join(arena, pages[count - 1].bits, page.bits);
        else
            pages[count++] = page;
    }
    Writes both = {a->unnamed | b->unnamed, count, arena_copy(arena, pages, count * sizeof(Page))};
    return arena_copy(arena, &both, sizeof both);
}

const Writes *writes_join(Arena *arena, const Writes *a, const Writes *b)
{
    if (includes_all(a, b))
        return a;
    return includes_all(b, a) ? b : merge(arena, a, b);
}

const Writes *writes_of_sym(Codebase *codebase, Sym *sym)
{
    if (sym->alone)
        return sym->alone;
    sym->write_number = g_array_append_val(codebase->written, sym->symbol.key)->len;
    Bits *bits = ARENA_NEW(codebase->arena, Bits, 1);
    bits->words[sym->write_number % PAGE_BITS / 64] = (guint64)1 << sym->write_number % 64;
    Page page = {sym->write_number / PAGE_BITS, bits};
    Writes alone = {0, 1, arena_copy(codebase->arena, &page, sizeof page)};
    return sym->alone = arena_copy(codebase->arena, &alone, sizeof alone);
}

const Writes *writes_add(Codebase *codebase, const Writes *writes, Sym *sym)
{
    return writes_join(codebase->arena, writes, writes_of_sym(codebase, sym));
}

const Writes *writes_add_unnamed(Arena *arena, const Writes *writes, UnnamedWrites unnamed)
{
    if (writes_have(writes, unnamed))
        return writes;
    Writes more = writes ? *writes : (Writes){0};
    more.unnamed |= unnamed;
    return arena_copy(arena, &more, sizeof more);
}

bool writes_include(const Writes *writes, const Sym *sym)
{
    if (!writes || !sym || !sym->write_number)
        return false;
    guint32 wanted = sym->write_number / PAGE_BITS;
    guint low = 0;
    for (guint high = writes->count; low < high;) {
        guint middle = (low + high) / 2;
        if (writes->pages[middle].number < wanted)
            low = middle + 1;
        else
            high = middle;
    }
    return low < writes->count && writes->pages[low].number == wanted &&
           (writes->pages[low].bits->words[sym->write_number % PAGE_BITS / 64] >> sym->write_number % 64 & 1);
}

static guint count_common(const Bits *a, const Bits *b)
{
    guint count = 0;
    for (guint i = 0; i < PAGE_WORDS; i++)
        count += (guint)__builtin_popcountll(a->words[i] & b->words[i]);
    return count;
}

bool writes_overlap(const Writes *a, const Writes *b, const Sym *except)
{
    guint count = 0;
    for (guint i = 0, k = 0; a && b && i < a->count && k < b->count;) {
        Page left = a->pages[i];
        Page right = b->pages[k];
        count += left.number == right.number ? count_common(left.bits, right.bits) : 0;
        i += left.number <= right.number;
        k += right.number <= left.number;
    }
    return count > (writes_include(a, except) && writes_include(b, except));
}

/* A sum, as the numbers of the symbols differ from one analysis to the next. */
static guint64 page_digest(const Codebase *codebase, Page page)
{
    Bits *bits = (Bits *)page.bits;
    if (bits->digest)
        return bits->digest;
    for (guint i = 0; i < PAGE_WORDS; i++)
        for (guint64 rest = bits->words[i]; rest; rest &= rest - 1) {
            guint number = page.number * PAGE_BITS + i * 64 + (guint)__builtin_ctzll(rest);
            bits->digest += g_array_index(codebase->written, Key, number - 1);
        }
    return bits->digest;
}

guint64 writes_digest(const Codebase *codebase, const Writes *writes)
{
    guint64 digest = writes ? writes->unnamed + 1 : 0;
    for (guint i = 0; writes && i < writes->count; i++)
        digest += page_digest(codebase, writes->pages[i]);
    return digest;
}

bool writes_name_any(const Writes *writes)
{
    return writes && writes->count;
}

bool writes_have(const Writes *writes, UnnamedWrites unnamed)
{
    return writes && (writes->unnamed & unnamed);
}
