/* Classes of wide characters. In the "C" locale only ASCII belongs to any. */
#ifndef _WCTYPE_H
#define _WCTYPE_H

typedef long wint_t;
typedef int wctype_t, wctrans_t;

#define WEOF (-1L)

int iswalnum(wint_t), iswalpha(wint_t), iswblank(wint_t), iswcntrl(wint_t);
int iswdigit(wint_t), iswgraph(wint_t), iswlower(wint_t), iswprint(wint_t);
int iswpunct(wint_t), iswspace(wint_t), iswupper(wint_t), iswxdigit(wint_t);
wint_t towlower(wint_t), towupper(wint_t);

wctype_t wctype(const char *);
int iswctype(wint_t, wctype_t);
wctrans_t wctrans(const char *);
wint_t towctrans(wint_t, wctrans_t);

#endif
