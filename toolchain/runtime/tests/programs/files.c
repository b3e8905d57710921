#include <assert.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char text[1500];

/* Reads, writes and seeks at random, beside an array that should stay the same as the file. */
static void against_a_model(void)
{
    static char model[8000];
    FILE *file = tmpfile();
    long size = 0;
    for (int step = 0; step < 400; step++) {
        long at = rand() % (size < 4000 ? size + 1 : 4000);
        assert(fseek(file, at - ftell(file), SEEK_CUR) == 0);
        for (int is_writing = rand() % 2, pieces = 1 + rand() % 2; pieces != 0; pieces--) {
            size_t count = 1 + rand() % (rand() % 2 ? 40 : sizeof text);
            if (is_writing) {
                memset(model + at, step + pieces, count);
                assert(fwrite(model + at, 1, count, file) == count);
            } else {
                size_t wanted = count;
                count = fread(text, 1, wanted, file);
                assert((count == wanted || (feof(file) && at + (long)count == size)));
                assert(memcmp(text, model + at, count) == 0);
            }
            at += count;
            size = at > size ? at : size;
        }
        assert(ftell(file) == at);
    }
    assert(fseek(file, 0, SEEK_END) == 0 && ftell(file) == size && fclose(file) == 0);
}

static void modes(void)
{
    assert(!fopen("score", "r") && errno == ENOENT && !fopen("score", "q") && errno == EINVAL);
    FILE *file = fopen("score", "wx");
    assert(fprintf(file, "%d ann\n", 120) == 8 && fgetc(file) == EOF && ferror(file) && fclose(file) == 0);
    assert(!fopen("score", "wx") && errno == EEXIST);

    file = fopen("score", "a");
    assert(ftell(file) == 8 && fputs("95 bo", file) >= 0);
    assert(freopen("score", "rb", file) == file && fputc('x', file) == EOF && errno == EBADF);
    clearerr(file);

    int points;
    fpos_t second_line;
    assert(fscanf(file, "%d", &points) == 1 && points == 120 && ftell(file) == 3);
    assert(strcmp(fgets(text, 99, file), " ann\n") == 0 && fgetpos(file, &second_line) == 0);
    assert(strcmp(fgets(text, 3, file), "95") == 0 && strcmp(fgets(text, 99, file), " bo") == 0);
    assert(feof(file) && !fgets(text, 99, file) && !ferror(file));
    assert(ungetc('!', file) == '!' && !feof(file) && getc(file) == '!');
    assert(fsetpos(file, &second_line) == 0 && getc(file) == '9' && fseek(file, -20, SEEK_CUR) != 0);
    assert(fclose(file) == 0 && rename("score", "old") == 0 && remove("score") != 0 && remove("old") == 0);
}

static void buffering(void)
{
    FILE *writer = fopen("unclosed", "w"), *reader = fopen("unclosed", "r");
    assert(fputs("flushed", writer) >= 0 && fflush(NULL) == 0 && fread(text, 1, 99, reader) == 7);
    assert(setvbuf(writer, NULL, _IONBF, 0) == 0 && putc(' ', writer) == ' ');
    clearerr(reader);
    assert(getc(reader) == ' ' && setvbuf(writer, NULL, _IOLBF, 0) == 0);
    assert(fputs("by", writer) >= 0 && getc(reader) == EOF && fputs(" line\n", writer) >= 0);
    clearerr(reader);
    assert(fread(text, 1, 99, reader) == 8);
    fputs("and at exit", writer);
}

/* Lines of every length, on both sides of printf's buffer and of the file's. */
static void lines(void)
{
    enum { LONGEST = 300 };
    FILE *file = tmpfile();
    for (int width = 1, count; width < LONGEST; width++)
        assert(fprintf(file, "%*s%n%d\n", width, "<", &count, width % 10) == width + 2 && count == width);
    rewind(file);
    for (int width = 1; width < LONGEST; width++) {
        assert(ungetc('b', file) == 'b' && ungetc('a', file) == 'a' && fgets(text, sizeof text, file));
        assert(strlen(text) == width + 4U && text[1] == 'b' && strspn(text + 2, " ") == width - 1U);
        assert(text[width + 1] == '<' && text[width + 2] == '0' + width % 10);
    }
    assert(!fgets(text, sizeof text, file) && fclose(file) == 0);
}

int main(void)
{
    against_a_model();
    modes();
    lines();
    buffering();
    assert(tmpfile() && ftell(stdout) == -1 && errno == ESPIPE);
    assert(freopen("log", "w", stdout) == stdout && puts("redirected") >= 0);
}
