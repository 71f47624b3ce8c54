/* journal.h - the finished points of a sweep, in a file that survives being killed at any moment.
 *
 * The journal of FILE is FILE.journal: a line that identifies the sweep, and then records, each
 * with its point's number, its length and a checksum. It is only ever appended to, and whatever
 * follows the last whole record is dropped. The process that uses it holds a lock on it.
 */
#ifndef CV_STUDIES_JOURNAL_H
#define CV_STUDIES_JOURNAL_H

#include "core/file.h"

typedef struct {
    FILE *file; /* NULL if the sweep writes nothing */
    cv_file_name output, path;
} cv_journal;

/* Settle the output's name, as convoy_sweep_plan describes, and open or start its journal. */
convoy_status cv_journal_open(const convoy_sweep_plan *plan, uint64_t fingerprint,
                              cv_journal *journal, convoy_error *error);

/* Read the records into their places. Call it once, before appending. */
convoy_status cv_journal_replay(cv_journal *journal, cv_bytes *records, size_t count,
                                convoy_error *error);

/* Not for two threads at once. */
convoy_status cv_journal_append(cv_journal *journal, size_t point, cv_bytes record,
                                convoy_error *error);

/* Wait until what has been appended would also survive a power cut. */
void cv_journal_sync(const cv_journal *journal);

/* `is_spent` says that the output holds all that the journal does, and so removes it. */
void cv_journal_close(cv_journal *journal, bool is_spent);

#endif
