#include "progress.h"

#include "commands.h"
#include "os/clock.h"
#include "os/file.h"

#include <stdio.h>
#include <string.h>

enum { FIRST_BAR = 1, FIRST_LINE = 5, MAX_LINE_GAP = 60 }; /* in seconds */
enum { BAR_WIDTH = 24, DEFAULT_COLUMNS = 80 };

#define MIN_DONE_TO_ESTIMATE 0.002

struct progress progress_start(void)
{
    bool terminal = os_is_terminal(OS_STDERR);
    return (struct progress){os_seconds(), terminal ? FIRST_BAR : FIRST_LINE, terminal, false};
}

struct duration_text format_duration(double seconds)
{
    struct duration_text duration;
    unsigned whole = (unsigned)(seconds + 0.5);
    if (whole >= 3600)
        snprintf(duration.text, sizeof duration.text, "%u h %02u min", whole / 3600,
                 whole / 60 % 60);
    else if (whole >= 60)
        snprintf(duration.text, sizeof duration.text, "%u min %02u s", whole / 60, whole % 60);
    else
        snprintf(duration.text, sizeof duration.text, "%.*f s", seconds < 10, seconds);
    return duration;
}

static void draw_bar(double done, const char *status)
{
    char bar[BAR_WIDTH + 1] = {0};
    memset(bar, '.', BAR_WIDTH);
    memset(bar, '#', (size_t)(done * BAR_WIDTH));
    /* A line that wraps cannot be drawn over. */
    int columns = (int)os_terminal_width(OS_STDERR);
    int room = (columns ? columns : DEFAULT_COLUMNS) - 1;
    if ((int)strlen(status) + BAR_WIDTH + 3 <= room)
        fprintf(stderr, "\r[%s] %s\033[K", bar, status);
    else
        fprintf(stderr, "\r%.*s\033[K", room, status);
}

void progress_show(void *context, double done, size_t kernels)
{
    struct progress *progress = context;
    double elapsed = os_seconds() - progress->start;
    if (elapsed < progress->next)
        return;
    char status[128];
    snprintf(status, sizeof status, "%d%%, %zu kernel%s, %s left", (int)(done * 100), kernels,
             plural(kernels),
             done < MIN_DONE_TO_ESTIMATE ? "unknown time"
                                         : format_duration(elapsed * (1 - done) / done).text);
    if (progress->terminal) {
        draw_bar(done, status);
        progress->drawn = true;
    } else {
        fprintf(stderr, "ptx2gcn: %s\n", status);
        progress->next = elapsed + (elapsed < MAX_LINE_GAP ? elapsed : MAX_LINE_GAP);
    }
}

void progress_clear(struct progress *progress)
{
    if (progress->drawn)
        fputs("\r\033[K", stderr);
    progress->drawn = false;
}
