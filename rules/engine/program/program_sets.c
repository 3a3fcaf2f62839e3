#include "rules/engine/program/program_sets.h"

#include <string.h>
#include <xxhash.h>

static ProgramSet intern(ProgramSets *sets, const guint8 *bits)
{
    g_autoptr(GBytes) set = g_bytes_new(bits, sets->size);
    guint id = GPOINTER_TO_UINT(g_hash_table_lookup(sets->ids, set));
    if (!id) {
        g_ptr_array_add(sets->sets, g_bytes_ref(set));
        id = sets->sets->len;
        guint64 digest = id - 1 <= PROGRAMS_NONE ? id - 1 : XXH3_64bits(bits, sets->size);
        g_array_append_val(sets->digests, digest);
        g_hash_table_insert(sets->ids, set, GUINT_TO_POINTER(id));
    }
    return id - 1;
}

ProgramSets *program_sets_new(guint program_count, guint unit_count)
{
    ProgramSets *sets = g_new0(ProgramSets, 1);
    sets->size = program_count / 8 + 1;
    sets->sets = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    sets->digests = g_array_new(FALSE, FALSE, sizeof(guint64));
    sets->ids = g_hash_table_new(g_bytes_hash, g_bytes_equal);
    sets->of_unit = g_new(ProgramSet, unit_count + 1);
    g_autofree guint8 *bits = g_malloc(sets->size);
    intern(sets, memset(bits, 0xff, sets->size));
    intern(sets, memset(bits, 0, sets->size));
    for (guint i = 0; i < unit_count; i++)
        sets->of_unit[i] = PROGRAMS_NONE;
    return sets;
}

void program_sets_free(ProgramSets *sets)
{
    if (!sets)
        return;
    g_hash_table_unref(sets->ids);
    g_ptr_array_unref(sets->sets);
    g_array_unref(sets->digests);
    g_free(sets->of_unit);
    g_free(sets->alike);
    g_free(sets);
}

static ProgramSet combine_bits(ProgramSets *sets, ProgramSet a, ProgramSet b, bool is_union)
{
    const guint8 *left = g_bytes_get_data(sets->sets->pdata[a], NULL);
    const guint8 *right = g_bytes_get_data(sets->sets->pdata[b], NULL);
    g_autofree guint8 *bits = g_malloc(sets->size);
    for (gsize i = 0; i < sets->size; i++)
        bits[i] = is_union ? left[i] | right[i] : left[i] & right[i];
    if (memcmp(bits, left, sets->size) == 0)
        return a;
    return memcmp(bits, right, sets->size) == 0 ? b : intern(sets, bits);
}

static ProgramSet combine(ProgramSets *sets, ProgramSet a, ProgramSet b, bool is_union)
{
    ProgramSet neutral = is_union ? PROGRAMS_NONE : PROGRAMS_ALL;
    if (a == b || b == neutral)
        return a;
    if (a == neutral)
        return b;
    if (a <= PROGRAMS_NONE || b <= PROGRAMS_NONE)
        return is_union ? PROGRAMS_ALL : PROGRAMS_NONE;
    return combine_bits(sets, a, b, is_union);
}

ProgramSet programs_meet(Codebase *codebase, ProgramSet a, ProgramSet b)
{
    return combine(codebase->sets, a, b, false);
}

ProgramSet programs_join(Codebase *codebase, ProgramSet a, ProgramSet b)
{
    return combine(codebase->sets, a, b, true);
}

ProgramSet programs_without(Codebase *codebase, ProgramSet a, ProgramSet b)
{
    ProgramSets *sets = codebase->sets;
    const guint8 *left = g_bytes_get_data(sets->sets->pdata[a], NULL);
    const guint8 *right = g_bytes_get_data(sets->sets->pdata[b], NULL);
    g_autofree guint8 *bits = g_malloc(sets->size);
    for (gsize i = 0; i < sets->size; i++)
        bits[i] = left[i] & ~right[i];
    return intern(sets, bits);
}

guint64 programs_digest(const Codebase *codebase, ProgramSet programs)
{
    return g_array_index(codebase->sets->digests, guint64, programs);
}

GBytes *programs_to_bits(const Codebase *codebase, ProgramSet programs)
{
    return codebase->sets->sets->pdata[programs];
}

ProgramSet programs_from_bits(Codebase *codebase, const guint8 *bits, gsize size)
{
    return size == codebase->sets->size ? intern(codebase->sets, bits) : PROGRAMS_NONE;
}

ProgramSet program_sets_only(ProgramSets *sets, guint index)
{
    g_autofree guint8 *bits = g_malloc0(sets->size);
    bits[index / 8] = (guint8)(1U << index % 8);
    return intern(sets, bits);
}
