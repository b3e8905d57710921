/* The floating-point environment: rounding is always to nearest, and there are no exception flags. */
#ifndef _FENV_H
#define _FENV_H

typedef char fenv_t, fexcept_t;

#define FE_TONEAREST 0
#define FE_ALL_EXCEPT 0
#define FE_DFL_ENV ((const fenv_t *)-1)

int feclearexcept(int), feraiseexcept(int), fetestexcept(int);
int fegetexceptflag(fexcept_t *, int), fesetexceptflag(const fexcept_t *, int);
int fegetround(void), fesetround(int);
int fegetenv(fenv_t *), feholdexcept(fenv_t *);
int fesetenv(const fenv_t *), feupdateenv(const fenv_t *);

#endif
