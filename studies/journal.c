#include "studies/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/error.h"
#include "core/hash.h"
#include "core/text.h"

enum {
    /* Users delete results, so an unfinished sweep is looked for past this many unused numbers. */
    LONGEST_GAP = 100
};

typedef struct {
    uint64_t point, size, checksum;
} heading;

static void set_names(cv_journal *journal, const char *output)
{
    snprintf(journal->output.text, sizeof journal->output.text, "%s", output);
    const int room = (int)(sizeof journal->path.text - sizeof ".journal");
    snprintf(journal->path.text, sizeof journal->path.text, "%.*s.journal", room, output);
}

/* How much of the first line the file holds, or -1 if it holds something else. */
static ssize_t matching_length(FILE *file, const cv_phrase *first_line)
{
    cv_phrase found;
    const ssize_t length = pread(fileno(file), found.text, strlen(first_line->text), 0);
    return length >= 0 && memcmp(found.text, first_line->text, (size_t)length) == 0 ? length : -1;
}

static bool open_file(cv_journal *journal, int flags)
{
    const int descriptor = open(journal->path.text, O_RDWR | O_APPEND | O_CLOEXEC | flags, 0666);
    journal->file = descriptor >= 0 ? fdopen(descriptor, "a+") : NULL;
    if (descriptor >= 0 && !journal->file)
        close(descriptor);
    return journal->file;
}

/* Check the open journal's first line, and write whatever is missing of it. */
static convoy_status take_over(cv_journal *journal, const cv_phrase *first_line,
                               convoy_error *error)
{
    if (!cv_lock_descriptor(fileno(journal->file)))
        return cv_fail(
            error, CONVOY_BAD_INPUT,
            "%s: another sweep is writing it; wait for that, or name another output file",
            journal->output.text);
    const ssize_t length = matching_length(journal->file, first_line);
    if (length < 0)
        return cv_fail(error, CONVOY_BAD_INPUT,
                       "%s: this is the journal of a different sweep, or of other data or another "
                       "version of Convoy; "
                       "finish that sweep, delete the journal, or name another output file",
                       journal->path.text);
    if (length > 0)
        cv_remove_leftovers(journal->output.text);
    if (fputs(first_line->text + length, journal->file) < 0 || fflush(journal->file) != 0 ||
        fseek(journal->file, (long)strlen(first_line->text), SEEK_SET) != 0)
        return cv_cannot_write(journal->path.text, CONVOY_FAILED, error);
    return CONVOY_OK;
}

static bool find_unfinished(cv_journal *journal, const char *stem, const cv_phrase *first_line)
{
    for (unsigned number = 1, last_used = 0; number <= last_used + LONGEST_GAP; number++) {
        set_names(journal, cv_numbered_name(stem, number).text);
        if (open_file(journal, 0) || access(journal->output.text, F_OK) == 0)
            last_used = number;
        if (journal->file &&
            matching_length(journal->file, first_line) == (ssize_t)strlen(first_line->text) &&
            cv_lock_descriptor(fileno(journal->file)))
            return true;
        cv_journal_close(journal, false);
    }
    return false;
}

/* Creating the journal claims the name. A sweep saves its result before it removes its journal, so
 * the result is looked for second. */
static bool claim_new(cv_journal *journal, const char *stem)
{
    for (unsigned number = 1;; number++) {
        set_names(journal, cv_numbered_name(stem, number).text);
        if (!open_file(journal, O_CREAT | O_EXCL) && errno != EEXIST)
            return false;
        struct stat facts;
        if (journal->file && lstat(journal->output.text, &facts) != 0)
            return true;
        if (journal->file)
            unlink(journal->path.text);
        cv_journal_close(journal, false);
    }
}

convoy_status cv_journal_open(const convoy_sweep_plan *plan, uint64_t fingerprint,
                              cv_journal *journal, convoy_error *error)
{
    journal->file = NULL;
    if (!plan->output && !plan->output_stem)
        return CONVOY_OK;
    cv_phrase first_line;
    snprintf(first_line.text, sizeof first_line.text, "Convoy %s journal of sweep %016" PRIx64 "\n",
             CONVOY_VERSION, fingerprint);
    bool opened;
    if (plan->output) {
        const convoy_status status = convoy_check_output(plan->output, error);
        if (status != CONVOY_OK)
            return status;
        set_names(journal, plan->output);
        opened = open_file(journal, O_CREAT);
    } else {
        opened = find_unfinished(journal, plan->output_stem, &first_line) ||
                 claim_new(journal, plan->output_stem);
    }
    return opened ? take_over(journal, &first_line, error)
                  : cv_cannot_write(journal->path.text, CONVOY_BAD_INPUT, error);
}

static uint64_t checksum(uint64_t point, cv_bytes record)
{
    return cv_hash(cv_hash(CV_EMPTY_HASH, &point, sizeof point), record.data, record.size);
}

convoy_status cv_journal_replay(cv_journal *journal, cv_bytes *records, size_t count,
                                convoy_error *error)
{
    struct stat facts;
    if (!journal->file)
        return CONVOY_OK;
    long whole = ftell(journal->file);
    const uint64_t length =
        fstat(fileno(journal->file), &facts) == 0 ? (uint64_t)facts.st_size : UINT64_MAX;
    for (heading h; fread(&h, sizeof h, 1, journal->file) == 1 && h.point < count && h.size > 0 &&
                    h.size < length;) {
        const cv_bytes record = {malloc(h.size), h.size};
        if (!record.data)
            return cv_out_of_memory(error);
        if (fread(record.data, h.size, 1, journal->file) != 1 ||
            checksum(h.point, record) != h.checksum) {
            free(record.data);
            break;
        }
        free(records[h.point].data);
        records[h.point] = record;
        whole += (long)(sizeof h + h.size);
    }
    if (ferror(journal->file) || ftruncate(fileno(journal->file), whole) != 0 ||
        fseek(journal->file, 0, SEEK_END) != 0)
        return cv_cannot_write(journal->path.text, CONVOY_FAILED, error);
    return CONVOY_OK;
}

convoy_status cv_journal_append(cv_journal *journal, size_t point, cv_bytes record,
                                convoy_error *error)
{
    if (!journal->file)
        return CONVOY_OK;
    const heading h = {point, record.size, checksum(point, record)};
    if (fwrite(&h, sizeof h, 1, journal->file) != 1 ||
        fwrite(record.data, record.size, 1, journal->file) != 1 || fflush(journal->file) != 0)
        return cv_cannot_write(journal->path.text, CONVOY_FAILED, error);
    return CONVOY_OK;
}

void cv_journal_sync(const cv_journal *journal)
{
    fdatasync(fileno(journal->file));
}

/* So that a power cut cannot take both the journal and the result. */
static bool sync_output(const cv_journal *journal)
{
    const int descriptor = open(journal->output.text, O_RDONLY | O_CLOEXEC);
    const bool synced = descriptor >= 0 && (fdatasync(descriptor) == 0 || errno == EINVAL);
    if (descriptor >= 0)
        close(descriptor);
    return synced;
}

void cv_journal_close(cv_journal *journal, bool is_spent)
{
    if (!journal->file)
        return;
    if (is_spent && sync_output(journal))
        unlink(journal->path.text);
    fclose(journal->file);
    journal->file = NULL;
}
