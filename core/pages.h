/* pages.h - advice to the operating system about large tables. */
#ifndef CV_CORE_PAGES_H
#define CV_CORE_PAGES_H

#include <stdint.h>
#include <sys/mman.h>

enum {
    CV_HUGE_PAGE = 1 << 21
};

/* Advise on the whole huge pages of a block. */
static inline void cv_advise_pages(char *block, size_t bytes, int advice)
{
    const size_t skipped = -(uintptr_t)block % CV_HUGE_PAGE;
    if (bytes >= skipped + CV_HUGE_PAGE)
        madvise(block + skipped, (bytes - skipped) / CV_HUGE_PAGE * CV_HUGE_PAGE, advice);
}

#endif
