/* sorted_loops.h - the loops of an event that is CV_SORTED (particle.h), for scalar_loops.c. */
#ifndef CV_BACKENDS_CPU_SORTED_LOOPS_H
#define CV_BACKENDS_CPU_SORTED_LOOPS_H

#ifdef CV_QUESTION

enum {
    QUESTIONS = 512 /* that are answered together */
};

__attribute__((noinline)) static void write_keys(const cv_launch *launch,
                                                 cv_selection selection COLUMN_PARAMETERS)
{
    const CV_MODEL model = *(const CV_MODEL *)launch->model;
    const size_t end = selection_end(selection);
    uint32_t *restrict keys = launch->keys;
    for (size_t i = selection.begin; i < end; i++)
        keys[i] = key_in_slot(&model, selection.map[i] COLUMN_ARGUMENTS);
}

void INSTANCE(keys)(const cv_launch *launch, cv_selection selection)
{
    const cv_columns *bank = launch->bank;
    write_keys(launch, selection COLUMNS_OF_BANK);
}

CV_KERNEL void walk_sorted_map(int kind, const cv_launch *launch,
                               cv_selection selection COLUMN_PARAMETERS)
{
    const CV_MODEL model = *(const CV_MODEL *)launch->model;
    const cv_tally_view tally = launch->tally;
    const size_t end = selection_end(selection);
    cv_step step = step_in_slot(launch->seed, launch->reserves, &tally, launch->fault, 0);
    CV_QUESTION questions[QUESTIONS];
    CV_ANSWER answers[QUESTIONS];
    for (size_t first = selection.begin; first < end; first += QUESTIONS) {
        const size_t n = cv_least(end - first, QUESTIONS);
        for (size_t i = 0; i < n; i++) {
            const size_t slot = selection.map[first + i];
            cv_particle p;
            CV_ALL_FIELDS(CV_LOAD_FIELD)
            CV_ALL_NOTES(CV_CLEAR_FIELD)
            questions[i] = ask(&model, &p, &step);
        }
        answer_all(launch->model, questions, n, answers);
        for (size_t i = 0; i < n; i++) /* or each score would wait for the last one's bin */
            __builtin_prefetch(&sheet_column[selection.map[first + i]]);
        for (size_t i = 0; i < n; i++) {
            const size_t slot = selection.map[first + i];
            cv_particle p;
            CV_ALL_FIELDS(CV_LOAD_FIELD)
            CV_ALL_NOTES(CV_CLEAR_FIELD)
            const cv_particle before = p;
            take_answer(&model, &p, &step, &answers[i]);
            CV_ALL_FIELDS(STORE_IF_TOUCHED)
        }
        count_events(launch, kind, n);
    }
    cv_tally_mark(&tally.marks->scored, step.marks, tally.shared);
}

#else
#define walk_sorted_map(...) __builtin_unreachable()
#endif

#endif
