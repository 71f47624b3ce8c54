#include "problems/continuous/reactions.h"

#include "events/continuous/tables.h"

/* Numbers in a row, and what comes out of each. */
static const struct {
    uint32_t first;
    const char *products;
} NAMED_RUNS[] = {
    {1, "total elastic nonelastic level"},
    {11, "2nd"},
    {16, "2n 3n fission f nf 2nf na n3a 2na 3na"},
    {27, "absorption np n2a 2n2a"},
    {32, "nd nt n3He nd2a nt2a 4n 3nf"},
    {41, "2np 3np"},
    {44, "n2p npa"},
    {101, "disappear gamma p d t 3He a 2a 3a"},
    {111, "2p pa t2a d2a pd pt da"},
    {152,
     "5n 6n 2nt ta 4np 3nd nda 2npa 7n 8n 5np 6np 7np 4na 5na 6na 7na 4nd 5nd 6nd 3nt 4nt 5nt"},
    {175, "6nt 2n3He 3n3He 4n3He 3n2p 3n2a 3npa dt npd npt ndt np3He nd3He nt3He nta 2n2p p3He"},
    {192, "d3He 3Hea 4n2p 4n2a 4npa 3p n3p 3n2pa 5n2p Xn Xgamma Xp Xd Xt X3He Xa"},
};

/* Reactions that leave the nucleus in each of its levels, and last in the continuum. */
static const struct {
    uint32_t whole, ground, continuum;
    const char *product;
} LEVELS[] = {
    {4, 50, 91, "n"},       {103, 600, 649, "p"}, {104, 650, 699, "d"}, {105, 700, 749, "t"},
    {106, 750, 799, "3He"}, {107, 800, 849, "a"}, {16, 875, 891, "2n"},
};

static const struct {
    uint32_t mt;
    const char *name;
} OTHER_NAMES[] = {
    {CV_MT_TOTAL, "total"},
    {CV_MT_ELASTIC, "elastic"},
    {CV_MT_ABSORPTION, "absorption"},
    {16, "n2n"},
    {17, "n3n"},
    {37, "n4n"},
    {203, "H1-production"},
    {204, "H2-production"},
    {205, "H3-production"},
    {206, "He3-production"},
    {207, "He4-production"},
    {CV_MT_HEATING, "heating"},
    {CV_MT_DAMAGE, "damage-energy"},
    {CV_MT_LOCAL_HEATING, "heating-local"},
};

#define COUNT(array) (sizeof(array) / sizeof(array)[0])

bool cv_is_fission(uint32_t mt)
{
    return (mt >= 18 && mt <= 21) || mt == 38;
}

bool cv_is_disappearance(uint32_t mt)
{
    return (mt >= 101 && mt <= 117) || (mt >= 600 && mt <= 849) || mt == 155 || mt == 182 ||
           (mt >= 191 && mt <= 193) || mt == 197;
}

bool cv_is_inelastic(uint32_t mt)
{
    if (mt > 200)
        return mt >= 875 && mt <= 891;
    return mt >= 4 && mt != CV_MT_ABSORPTION && !cv_is_fission(mt) && !cv_is_disappearance(mt);
}

bool cv_is_part_of(uint32_t mt, uint32_t whole)
{
    for (size_t i = 0; i < COUNT(LEVELS); i++)
        if (whole == LEVELS[i].whole && mt >= LEVELS[i].ground && mt <= LEVELS[i].continuum)
            return true;
    if (whole == 3)
        return cv_is_inelastic(mt) || cv_is_fission(mt) || cv_is_disappearance(mt);
    return whole == 18 ? cv_is_fission(mt) : mt == whole;
}

static cv_word level_name(size_t series, uint32_t mt)
{
    cv_word level;
    snprintf(level.text, sizeof level.text, mt < LEVELS[series].continuum ? "%s%u" : "%sc",
             LEVELS[series].product, mt - LEVELS[series].ground);
    return level;
}

/* What comes out, as in "2n" or "p3"; empty if the reaction has no such name. */
static cv_word products_of(uint32_t mt)
{
    for (size_t i = 0; i < COUNT(LEVELS); i++)
        if (mt >= LEVELS[i].ground && mt <= LEVELS[i].continuum)
            return level_name(i, mt);
    for (size_t i = COUNT(NAMED_RUNS); i-- > 0;)
        if (mt >= NAMED_RUNS[i].first)
            return cv_word_at(NAMED_RUNS[i].products, (int)(mt - NAMED_RUNS[i].first));
    return (cv_word){""};
}

static uint32_t number_of_products(const char *products)
{
    for (size_t i = 0; i < COUNT(NAMED_RUNS); i++) {
        const int place = cv_word_index(NAMED_RUNS[i].products, products);
        if (place >= 0)
            return NAMED_RUNS[i].first + (uint32_t)place;
    }
    for (size_t i = 0; i < COUNT(LEVELS); i++)
        for (uint32_t mt = LEVELS[i].ground; mt <= LEVELS[i].continuum; mt++)
            if (cv_same_name(products, level_name(i, mt).text))
                return mt;
    return 0;
}

uint32_t cv_reaction_number(const char *name)
{
    uint64_t number;
    if (cv_parse_count(name, &number))
        return number < CV_MT_LIMIT ? (uint32_t)number : 0;
    for (size_t i = 0; i < COUNT(OTHER_NAMES); i++)
        if (cv_same_name(name, OTHER_NAMES[i].name))
            return OTHER_NAMES[i].mt;
    cv_word products;
    int length = 0;
    sscanf(name, "(%*1[nN],%63[^)])%n", products.text, &length);
    return length && !name[length] ? number_of_products(products.text) : 0;
}

cv_word cv_usual_score_name(const char *score)
{
    const bool is_sum = cv_word_index("(n,total) total absorption", score) >= 0;
    const uint32_t mt = cv_reaction_number(score);
    const cv_word products = products_of(is_sum ? 0 : mt);
    cv_word name;
    if (products.text[0])
        snprintf(name.text, sizeof name.text, "(n,%.32s)", products.text);
    else if (mt)
        snprintf(name.text, sizeof name.text, "MT=%u", mt);
    else
        snprintf(name.text, sizeof name.text, "%s", score);
    for (size_t i = 0; i < COUNT(OTHER_NAMES) && !products.text[0]; i++)
        if (mt == OTHER_NAMES[i].mt)
            snprintf(name.text, sizeof name.text, "%s", OTHER_NAMES[i].name);
    return name;
}
