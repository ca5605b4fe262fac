#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(expression, wanted) \
    expect((long long)(expression), (long long)(wanted), #expression, __FILE__, __LINE__)
#define OK(call) EXPECT(call, 0)

static inline void expect(long long value, long long wanted, const char *text, const char *file,
                          int line)
{
    if (value == wanted)
        return;
    fprintf(stderr, "%s:%d: %s is %lld, not %lld\n", file, line, text, value, wanted);
    exit(1);
}

/* With a NUL after it. */
static inline char *read_file(const char *path, size_t *size)
{
    FILE *file = fopen(path, "rb");
    EXPECT(file != NULL, 1);
    OK(fseek(file, 0, SEEK_END));
    size_t length = ftell(file);
    char *bytes = calloc(length + 1, 1);
    OK(fseek(file, 0, SEEK_SET));
    EXPECT(fread(bytes, 1, length, file), length);
    fclose(file);
    if (size)
        *size = length;
    return bytes;
}

struct scenario {
    const char *name;
    void (*run)(void);
};

/* Runs the scenarios that argv names, from argv[first] on. */
static inline int run_scenarios(const struct scenario *scenarios, char **argv, int first)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (char **name = argv + first; *name; name++) {
        const struct scenario *scenario = scenarios;
        while (scenario->name && strcmp(scenario->name, *name) != 0)
            scenario++;
        EXPECT(scenario->name != NULL, 1);
        scenario->run();
    }
    return 0;
}
