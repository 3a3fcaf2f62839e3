/* Any bytes as damage to the stored summaries and kept searches of a small program, which every rule then
 * uses. The journals are made at start-up, and an input is a list of edits, so no corpus goes out of date.
 *
 * The bytes go in behind the store's checksum, and each summary's own digest is made to match. So the
 * findings may be wrong, but the analysis must end. */
#include "db/results/results_json.h"
#include "rules/engine/solver/journal/codec.h"
#include "tests/support/journal_samples.h"

typedef struct {
    Solved *program;
    GBytes *journal;
} Sample;

/* libFuzzer passes nothing from start-up to the runs. */
static Sample *samples; /* NOLINT(cppcoreguidelines-avoid-non-const-global-variables) */

typedef enum {
    EDIT_BYTE,
    EDIT_ADD,
    EDIT_NUMBER,
    EDIT_POWER,
    EDIT_INSERT,
    EDIT_REMOVE,
    EDIT_REFER,
    EDIT_CUT
} EditKind;

typedef struct {
    guint8 kind, position[2], value;
} Edit;

/* The linker puts this in place of pass_key. A run ends with the digest of its summary. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
guint64 __real_pass_key(Codec *codec, guint64 key);

guint64 __wrap_pass_key(Codec *codec, guint64 key)
{
    guint64 digest = codec->digest;
    key = __real_pass_key(codec, key);
    bool ends_run = codec->is_reading && codec->reader.at == codec->reader.end &&
                    g_array_index(codec->journal->entries, Entry, codec->number).kind == ENTRY_RUN;
    return ends_run ? digest : key;
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void replace_number(GByteArray *journal, gsize position, guint64 number)
{
    Reader old = {journal->data + position, journal->data + journal->len, false};
    reader_number(&old);
    guint8 bytes[BYTES_MAX_NUMBER];
    journal_splice(journal, position, (gsize)(old.at - journal->data) - position, bytes,
                   bytes_encode_number(bytes, number));
}

/* The number of some entry of the same kind as entry `number`, since a reference to any other is refused. */
static guint64 like_entry(const GByteArray *journal, guint64 number, guint choice)
{
    g_autoptr(GByteArray) kinds = g_byte_array_new();
    for (EntrySpan entry = journal_entry_at(journal, 0); entry.end;
         entry = journal_entry_at(journal, entry.end))
        g_byte_array_append(kinds, &(guint8){(guint8)entry.kind}, 1);
    if (!number || number > kinds->len)
        return choice;
    guint other = choice % kinds->len;
    while (kinds->data[other] != kinds->data[number - 1])
        other = (other + 1) % kinds->len;
    return other + 1;
}

static void apply(GByteArray *journal, const Edit *edit)
{
    gsize position = (gsize)(edit->position[0] << 8 | edit->position[1]) % journal->len;
    guint64 old = reader_number(&(Reader){journal->data + position, journal->data + journal->len, false});
    switch ((EditKind)(edit->kind % (EDIT_CUT + 1))) {
    case EDIT_BYTE:
        journal_splice(journal, position, 1, &edit->value, 1);
        break;
    case EDIT_ADD:
        replace_number(journal, position, old + edit->value % 8 - 4);
        break;
    case EDIT_NUMBER:
        replace_number(journal, position, edit->value < 128 ? 0 : edit->value % 32);
        break;
    case EDIT_POWER:
        replace_number(journal, position, (2ULL << edit->value % 64) - edit->value / 64);
        break;
    case EDIT_INSERT:
        journal_splice(journal, position, 0, &edit->value, 1);
        break;
    case EDIT_REMOVE:
        journal_splice(journal, position, edit->value % 16 + 1U, &edit->value, 0);
        break;
    case EDIT_REFER:
        replace_number(journal, position, like_entry(journal, old, edit->value));
        break;
    case EDIT_CUT:
        g_byte_array_set_size(journal, journal->len - MIN(edit->value, journal->len));
    }
}

/* Returns what it adds to the journal. */
static GBytes *analyse(const Solved *program, GBytes *earlier)
{
    Summaries summaries = {.earlier = earlier};
    g_autoptr(Results) results = journal_sample_analyse(program, &summaries);
    g_assert(results);
    g_free(results_to_json(results));
    return summaries.added;
}

int LLVMFuzzerInitialize(G_GNUC_UNUSED int *argc, G_GNUC_UNUSED char ***argv)
{
    samples = g_new(Sample, journal_sample_count());
    for (guint i = 0; i < journal_sample_count(); i++) {
        samples[i].program = journal_sample_new(i);
        samples[i].journal = analyse(samples[i].program, NULL);
        g_autoptr(GBytes) added = analyse(samples[i].program, samples[i].journal);
        g_assert(g_bytes_get_size(added) == 0 && g_bytes_get_size(samples[i].journal) <= G_MAXUINT16);
    }
    return 0;
}

/* The first byte picks the program. */
int LLVMFuzzerTestOneInput(const guint8 *data, gsize size)
{
    if (!size)
        return 0;
    const Sample *sample = &samples[data[0] % journal_sample_count()];
    g_autoptr(GByteArray) journal = g_bytes_unref_to_array(g_bytes_ref(sample->journal));
    for (gsize at = 1; at + sizeof(Edit) <= size && journal->len; at += sizeof(Edit))
        apply(journal, (const Edit *)(data + at));
    g_autoptr(GBytes) damaged = g_bytes_new(journal->data, journal->len);
    g_bytes_unref(analyse(sample->program, damaged));
    return 0;
}
