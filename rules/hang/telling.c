#include "rules/hang/telling.h"

#include "rules/engine/query/lock_identity.h"
#include "rules/hang/matching.h"
#include "rules/hang/stack/signs.h"
#include "rules/hang/walk.h"
#include "rules/support/story.h"

typedef struct {
    Engine *engine;
    Hang *hang;
    GHashTable
        *told; /* a Strand to its HangThread, a Hop or a Spot to its HangFrame, a Held to its HangHold */
} Teller;

static void *told(const Teller *teller, const void *source)
{
    return g_hash_table_lookup(teller->told, source);
}

static void assume(HangThread *thread, char *text)
{
    if (g_ptr_array_find_with_equal_func(thread->assumptions, text, g_str_equal, NULL))
        g_free(text);
    else
        g_ptr_array_add(thread->assumptions, text);
}

static HangFrame *add_printed(const Teller *teller, HangThread *thread, const Spot *spot)
{
    HangFrame *frame = hang_thread_add_frame(thread);
    *frame = (HangFrame){.mapping = spot->mapping, .printed = spot->frame, .within = spot->frame};
    if (spot->mapping == MAPPING_PROJECT)
        frame->function = story_name(spot->functions->item);
    else if (g_str_has_prefix(spot->name, "__GI_") || g_str_has_prefix(spot->name, "___"))
        frame->function = g_strdup(public_name(spot->name));
    else
        frame->function = g_strdup(*spot->name ? spot->name : spot->frame->function);
    g_hash_table_insert(teller->told, (void *)spot, frame);
    return frame;
}

/* Adds the printed frames up to `end`, and returns the last, or NULL if there are none. */
static HangFrame *add_until(const Teller *teller, HangThread *thread, const Spot **next, const Spot *end)
{
    HangFrame *frame = NULL;
    for (; *next < end; ++*next)
        frame = add_printed(teller, thread, *next);
    return frame;
}

static void add_hop(const Teller *teller, HangThread *thread, const Hop *hop, const Spot **next,
                    bool is_loose)
{
    HangFrame *frame =
        hop->spot ? add_until(teller, thread, next, hop->spot + 1) : hang_thread_add_frame(thread);
    if (!hop->spot)
        *frame = (HangFrame){.mapping = MAPPING_INFERRED, .within = hop->within ? hop->within->frame : NULL};
    g_free(frame->function);
    frame->function = story_name(hop->function);
    if (hop->op && !is_loose)
        frame->at = story_location(hop->function, hop->op);
    g_hash_table_insert(teller->told, (void *)hop, frame);
}

/* The frame of a hop, or of the nearest one before it that is the project's. */
static HangFrame *frame_of(const Teller *teller, const Reading *reading, guint hop)
{
    while (hop && !told(teller, &reading->hops[hop]))
        hop--;
    return told(teller, &reading->hops[hop]);
}

static HangHold *add_hold(const Teller *teller, HangThread *thread, const Reading *reading, const Held *held)
{
    const Trace *taken = held->hold.taken;
    HangHold *hold = hang_thread_add_hold(thread);
    *hold = (HangHold){lock_name(held->hold.lock), frame_of(teller, reading, held->hop),
                       story_location(taken->function, taken->op)};
    g_hash_table_insert(teller->told, (void *)held, hold);
    return hold;
}

/* A compiler puts a destructor's call at the end of its scope, and a long call on any of its lines. */
static bool is_elsewhere(const Hop *hop, const Reading *reading)
{
    guint line = hop->spot ? hop->spot->frame->line : 0;
    if (!line || !hop->op || hop->op->place.line == line)
        return false;
    bool may_be_later = (hop->op->flags & OP_IMPLICIT) || !hop->op->place.width;
    return hop->spot->line != line || (reading->misfits && !(may_be_later && line > hop->op->place.line &&
                                                             line <= hop->function->body.last_line));
}

/* One note says it for the whole thread. */
static void note_line(HangThread *thread, const Reading *reading)
{
    static const char start[] = "the lines are another version's";
    for (guint i = 0; i < thread->assumptions->len; i++)
        if (g_str_has_prefix(thread->assumptions->pdata[i], start))
            return;
    const Hop *hop = reading->hops;
    const Hop *end = hop + reading->hop_count - reading->is_loose;
    while (hop < end && !is_elsewhere(hop, reading))
        hop++;
    if (hop < end)
        assume(thread,
               g_strdup_printf("%s, or the optimiser's: frame #%u says %u, and its call is at %u", start,
                               hop->spot->frame->number, hop->spot->frame->line, hop->op->place.line));
}

static void note_guesses(HangThread *thread, const Piece *piece, const Reading *reading)
{
    g_autoptr(GString) names = g_string_new(NULL);
    guint count = 0;
    for (const Hop *hop = reading->hops; hop < reading->hops + reading->hop_count; hop++) {
        g_autofree char *name =
            hop->spot || !function_is_project(hop->function) ? NULL : story_name(hop->function);
        if (name)
            g_string_append_printf(names, "%s%s", count++ ? ", " : "", name);
    }
    if (piece->section.goal == GOAL_RETURN)
        assume(thread, g_strdup("main has returned, with what it holds"));
    else if (count)
        assume(thread,
               g_strdup_printf("%s %s inlined or tail-called", names->str, count > 1 ? "were" : "was"));
    note_line(thread, reading);
    const Hop *last = &reading->hops[reading->hop_count - 1];
    if (last->within &&
        (reading->is_loose || (piece->readings->len > 1 && (!last->within->line || reading->misfits))))
        assume(thread, g_strdup_printf("frame #%u, which no line ties to one call, is at the likeliest",
                                       last->within->frame->number));
}

/* A reading that nothing bears out tells only what all the others do. */
static void add_holds(const Teller *teller, const Strand *strand, guint number)
{
    const Reading *reading = strand_reading(strand, number);
    for (const Held *held = reading->holds; held < reading->holds + reading->hold_count; held++)
        if (!(held->hold.mode & HOLD_CHILD) &&
            (strand->cited[number] || piece_surely_holds(strand_piece(strand, number), held)))
            add_hold(teller, told(teller, strand), reading, held);
}

static void add_piece(const Teller *teller, const Strand *strand, guint number, const Spot **next)
{
    HangThread *thread = told(teller, strand);
    const Piece *piece = strand_piece(strand, number);
    const Reading *reading = strand_reading(strand, number);
    bool is_cited = strand->cited[number];
    if (piece->is_cut_short)
        names_add(teller->hang->limitations,
                  "some frames have more ways between them than were tried, so a holder may be missed");
    if (!reading || (piece->section.goal == GOAL_RETURN && !is_cited))
        return;
    if (piece->section.goal != GOAL_RETURN)
        add_until(teller, thread, next, piece->section.above.at + piece->section.above.count);
    for (guint i = 0; i < reading->hop_count; i++)
        if (function_is_project(reading->hops[i].function))
            add_hop(teller, thread, &reading->hops[i], next,
                    reading->is_loose && i + 1 == reading->hop_count);
    add_holds(teller, strand, number);
    if (is_cited || reading->awaited.kind)
        note_guesses(thread, piece, reading);
}

static void add_frames(const Teller *teller, const Strand *strand)
{
    HangThread *thread = hang_add_thread(teller->hang);
    g_hash_table_insert(teller->told, (void *)strand, thread);
    g_ptr_array_extend(thread->alike, strand->alike, NULL, NULL);
    const Spot *next = strand->stack.at;
    for (guint i = 0; i < strand->pieces->len; i++)
        add_piece(teller, strand, i, &next);
    add_until(teller, thread, &next, strand->stack.at + strand->stack.count);
    gpointer *frames = thread->frames->pdata;
    for (guint low = 0, high = thread->frames->len - 1; low < high; low++, high--) {
        gpointer frame = frames[low];
        frames[low] = frames[high];
        frames[high] = frame;
    }
    thread->is_exiting = span_signs(strand->stack) & SIGN_EXIT;
    thread->is_terminating = span_signs(strand->stack) & SIGN_TERMINATE;
}

#define LOADER_LOCK "the loader's lock"

static const HangHold *loader_hold(const Teller *teller, Stance holder)
{
    const Spot *spot = strand_piece(holder.strand, holder.piece)->section.above.at;
    while (!(spot->signs & SIGN_LOADER))
        spot++;
    HangThread *thread = told(teller, holder.strand);
    for (guint i = 0; i < thread->holds->len; i++)
        if (((const HangHold *)thread->holds->pdata[i])->frame == told(teller, spot))
            return thread->holds->pdata[i];
    HangHold *hold = hang_thread_add_hold(thread);
    *hold = (HangHold){.lock = g_strdup(LOADER_LOCK), .frame = told(teller, spot)};
    return hold;
}

/* Threads with one stack may hold it in another of their readings than the one that is told. */
static const HangHold *hold_of(const Teller *teller, const Account *account)
{
    if (told(teller, account->held))
        return told(teller, account->held);
    HangHold *hold =
        add_hold(teller, told(teller, account->other.strand), account->other.reading, account->held);
    const Spot *within = account->other.reading->hops[account->held->hop].within;
    hold->frame = within ? told(teller, within) : NULL;
    return hold;
}

/* With no other thread to bear one out, it would be a mere pick among several. */
static bool is_one_of_several(const Strand *strand, const Awaited *awaited)
{
    const GPtrArray *readings = strand_last_piece(strand)->readings;
    for (guint i = 0;
         awaited->kind == WAIT_CONDITION && !strand->cited[strand->pieces->len - 1] && i < readings->len;
         i++) {
        const Term *other = ((const Reading *)readings->pdata[i])->awaited.subject;
        if (other && awaited->subject && other->shape != awaited->subject->shape)
            return true;
    }
    return false;
}

static char *subject_of(const Strand *strand, const Awaited *awaited)
{
    if (strand_last_piece(strand)->section.goal == GOAL_LOADER)
        return g_strdup(LOADER_LOCK);
    if (awaited->routine && !awaited->routine->target_count)
        return story_name(awaited->routine);
    bool has_name = awaited->subject && (lock_sym(awaited->subject) || awaited->kind == WAIT_LOCK);
    return has_name && !is_one_of_several(strand, awaited) ? lock_name(awaited->subject) : NULL;
}

static void add_wait(const Teller *teller, const Strand *strand, guint strand_count)
{
    HangThread *thread = told(teller, strand);
    const Account *account = strand->account;
    const Reading *reading = account->reading;
    HangWait *wait = &thread->wait;
    wait->kind = strand_wait_kind(strand);
    if (!wait->kind)
        return;
    wait->subject = subject_of(strand, reading ? &reading->awaited : &(Awaited){0});
    wait->frame = reading ? frame_of(teller, reading, reading->hop_count - 1) : NULL;
    wait->other = told(teller, account->other.strand);
    wait->is_own = account->is_own;
    if (wait->other && wait->kind == WAIT_LOCK)
        wait->hold = account->held ? hold_of(teller, account) : loader_hold(teller, account->other);
    if (reading && reading->awaited.is_spinning)
        assume(thread, g_strdup("it does not get out of the loop that takes the lock"));
    if (account->sameness != SAME_SURELY)
        assume(thread, g_strdup_printf("both lock the same '%s': they are matched by class and field",
                                       wait->subject));
    thread->is_deadlocked = strand_waits_for(strand, strand, strand_count);
    thread->is_involved |= wait->kind == WAIT_LOCK;
    if (wait->other && (thread->is_involved || thread->is_exiting))
        ((HangThread *)wait->other)->is_involved = true;
}

static bool rests_on_guess(const HangThread *thread)
{
    return thread->assumptions->len || (thread->wait.other && thread->wait.other->assumptions->len);
}

static int compare_matches(gconstpointer left, gconstpointer right)
{
    const HangMatch *a = left;
    const HangMatch *b = right;
    if (a->thread->is_deadlocked != b->thread->is_deadlocked)
        return a->thread->is_deadlocked ? -1 : 1;
    return a->is_guess - b->is_guess;
}

static void add_matches(const Teller *teller, const GArray *matches)
{
    for (guint i = 0; i < matches->len; i++) {
        const Matched *matched = &g_array_index(matches, Matched, i);
        HangThread *thread = told(teller, matched->strand);
        if (matched->assumption)
            assume(thread, g_strdup(matched->assumption));
        thread->is_involved = true;
        g_array_append_vals(teller->hang->matches,
                            &(HangMatch){matched->finding, thread, rests_on_guess(thread)}, 1);
    }
    g_array_sort(teller->hang->matches, compare_matches);
}

static guint weight_of(const HangThread *thread)
{
    return (guint)thread->is_deadlocked << 3 | (guint)(thread->is_exiting || thread->is_terminating) << 2 |
           (guint)(thread->is_involved && thread->wait.kind != WAIT_LOCK) << 1 | thread->is_involved;
}

static int compare_threads(gconstpointer left, gconstpointer right)
{
    return (int)weight_of(*(const HangThread *const *)right) -
           (int)weight_of(*(const HangThread *const *)left);
}

static Hang *tell(Engine *engine, const GPtrArray *strands, const GArray *matches)
{
    g_autoptr(GHashTable) table = g_hash_table_new(NULL, NULL);
    Teller teller = {engine, hang_new(), table};
    for (guint i = 0; i < strands->len; i++)
        add_frames(&teller, strands->pdata[i]);
    for (guint i = 0; i < strands->len; i++) {
        HangThread *thread = told(&teller, strands->pdata[i]);
        add_wait(&teller, strands->pdata[i], strands->len);
        thread->is_involved |= thread->is_deadlocked || thread->is_exiting || thread->is_terminating;
    }
    add_matches(&teller, matches);
    g_ptr_array_sort(teller.hang->threads, compare_threads);
    return teller.hang;
}

static bool explains_more(const Hang *hang, const Hang *other)
{
    if (!hang->matches->len != !other->matches->len)
        return hang->matches->len;
    return hang_count_frames(hang, MAPPING_PROJECT) > hang_count_frames(other, MAPPING_PROJECT);
}

void inquest_answer(Inquest *inquest, Engine *engine)
{
    g_autoptr(GPtrArray) strands = strands_of(engine, inquest->backtrace);
    accounts_find(engine, strands);
    g_autoptr(GArray) matches = matches_find(engine, inquest->findings, strands);
    accounts_cite(strands);
    g_autoptr(Hang) hang = tell(engine, strands, matches);
    if (inquest->hang && !explains_more(hang, inquest->hang))
        return;
    g_clear_pointer(&inquest->hang, hang_free);
    inquest->hang = g_steal_pointer(&hang);
}
