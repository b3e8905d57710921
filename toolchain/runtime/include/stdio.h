/* Input and output: the console, files on the disk, and formatting. */
#ifndef _STDIO_H
#define _STDIO_H

#include <bits/features.h>
#include <bits/size.h>

typedef struct __stream FILE;
typedef long fpos_t;

extern FILE __stdin, __stdout, __stderr;
#define stdin (&__stdin)
#define stdout (&__stdout)
#define stderr (&__stderr)

#define EOF (-1)
#define BUFSIZ 512
#define FOPEN_MAX 16
#define FILENAME_MAX 256
#define L_tmpnam 16
#define TMP_MAX 10000
#define SEEK_SET 0
#define SEEK_CUR 1
#define SEEK_END 2
#define _IOFBF 0
#define _IOLBF 1
#define _IONBF 2

FILE *fopen(const char *name, const char *mode);
FILE *freopen(const char *name, const char *mode, FILE *);
FILE *tmpfile(void);
char *tmpnam(char *);
int fclose(FILE *), fflush(FILE *);
int remove(const char *name), rename(const char *from, const char *to);
void setbuf(FILE *, char *);
int setvbuf(FILE *, char *, int mode, size_t);

#define __FORMAT(...) __attribute__((__format__(__VA_ARGS__)))

int printf(const char *, ...) __FORMAT(__printf__, 1, 2);
int fprintf(FILE *, const char *, ...) __FORMAT(__printf__, 2, 3);
int sprintf(char *, const char *, ...) __FORMAT(__printf__, 2, 3);
int snprintf(char *, size_t, const char *, ...) __FORMAT(__printf__, 3, 4);
int vprintf(const char *, __builtin_va_list) __FORMAT(__printf__, 1, 0);
int vfprintf(FILE *, const char *, __builtin_va_list) __FORMAT(__printf__, 2, 0);
int vsprintf(char *, const char *, __builtin_va_list) __FORMAT(__printf__, 2, 0);
int vsnprintf(char *, size_t, const char *, __builtin_va_list) __FORMAT(__printf__, 3, 0);

int scanf(const char *, ...) __FORMAT(__scanf__, 1, 2);
int fscanf(FILE *, const char *, ...) __FORMAT(__scanf__, 2, 3);
int sscanf(const char *, const char *, ...) __FORMAT(__scanf__, 2, 3);
int vscanf(const char *, __builtin_va_list) __FORMAT(__scanf__, 1, 0);
int vfscanf(FILE *, const char *, __builtin_va_list) __FORMAT(__scanf__, 2, 0);
int vsscanf(const char *, const char *, __builtin_va_list) __FORMAT(__scanf__, 2, 0);

int getchar(void), getc(FILE *), fgetc(FILE *), ungetc(int, FILE *);
char *fgets(char *, int size, FILE *);
size_t fread(void *, size_t size, size_t count, FILE *);
int putchar(int), putc(int, FILE *), fputc(int, FILE *);
int puts(const char *), fputs(const char *, FILE *);
size_t fwrite(const void *, size_t size, size_t count, FILE *);

int fseek(FILE *, long offset, int origin);
long ftell(FILE *);
int fgetpos(FILE *, fpos_t *), fsetpos(FILE *, const fpos_t *);
void rewind(FILE *), clearerr(FILE *);
int feof(FILE *), ferror(FILE *);
void perror(const char *);

#ifdef __UNIX_NAMES
typedef long ssize_t;
ssize_t getline(char **line, size_t *size, FILE *);
ssize_t getdelim(char **line, size_t *size, int delimiter, FILE *);
int asprintf(char **, const char *, ...) __FORMAT(__printf__, 2, 3);
int vasprintf(char **, const char *, __builtin_va_list) __FORMAT(__printf__, 2, 0);
#endif

#endif
