#include "os/folder.h"

#include "support/memory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <pwd.h>
#include <search.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

char *os_real_path(const char *path)
{
    return realpath(path, NULL);
}

char *os_absolute_path(const char *path)
{
    char *here = *path == '/' ? NULL : getcwd(NULL, 0);
    char *absolute = here ? xformat("%s/%s", here, path) : xformat("%s", path);
    free(here);
    return absolute;
}

char *os_parent_folder(const char *path)
{
    char *copy = xformat("%s", path), *parent = xformat("%s", dirname(copy));
    free(copy);
    return parent;
}

const char *os_file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *os_cache_folder(void)
{
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (cache && *cache == '/') /* The XDG specification ignores relative paths. */
        return xformat("%s", cache);
    if (home && *home)
        return xformat("%s/.cache", home);
    char strings[4096];
    struct passwd entry, *user;
    getpwuid_r(getuid(), &entry, strings, sizeof strings, &user);
    return user ? xformat("%s/.cache", user->pw_dir) : NULL;
}

char *os_executable_path(void)
{
    return os_real_path("/proc/self/exe");
}

static bool make_folder(const char *path, bool private)
{
    return !mkdir(path, private ? 0700 : 0777) || errno == EEXIST;
}

bool os_make_folders(const char *path, bool private)
{
    if (make_folder(path, private))
        return true;
    if (errno != ENOENT)
        return false;
    char *parent = os_parent_folder(path);
    bool made =
        strcmp(parent, path) != 0 && os_make_folders(parent, private) && make_folder(path, private);
    free(parent);
    return made;
}

bool os_remove(const char *path)
{
    return !remove(path);
}

bool os_touch(const char *path)
{
    return !utimensat(AT_FDCWD, path, NULL, 0);
}

bool os_free_space(const char *path, uint64_t *bytes)
{
    struct statvfs system;
    if (statvfs(path, &system))
        return false;
    *bytes = (uint64_t)system.f_bavail * system.f_frsize;
    return true;
}

static int is_child(const struct dirent *entry)
{
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

/* Unlike alphasort, the same in every locale. */
static int compare_names(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

char **os_list_folder(const char *path)
{
    struct dirent **entries;
    int count = scandir(path, &entries, is_child, compare_names);
    if (count < 0)
        return NULL;
    char **names = xcalloc((size_t)count + 1, sizeof *names);
    for (int i = 0; i < count; i++) {
        names[i] = xformat("%s", entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return names;
}

void os_free_list(char **names)
{
    for (char **name = names; name && *name; name++)
        free(*name);
    free(names);
}

struct walk {
    bool follow_links;
    os_visitor *visit;
    void *context;
    void *seen; /* a tsearch tree of os_status */
};

static int compare_identities(const void *a, const void *b)
{
    const struct os_status *left = a, *right = b;
    return memcmp(left->identity, right->identity, sizeof left->identity);
}

static bool first_visit(struct walk *walk, const struct os_status *status)
{
    if (tfind(status, &walk->seen, compare_identities))
        return false;
    struct os_status *copy = xcalloc(1, sizeof *copy);
    *copy = *status;
    return tsearch(copy, &walk->seen, compare_identities);
}

static bool is_link(const char *path)
{
    struct stat file;
    return !lstat(path, &file) && S_ISLNK(file.st_mode);
}

static void walk_path(struct walk *walk, const char *path, bool link);

static bool walk_children(struct walk *walk, const char *folder)
{
    char **names = os_list_folder(folder);
    if (!names)
        return false;
    const char *separator = folder[strlen(folder) - 1] == '/' ? "" : "/";
    for (char **name = names; *name; name++) {
        char *path = xformat("%s%s%s", folder, separator, *name);
        bool link = is_link(path);
        if (!link || walk->follow_links)
            walk_path(walk, path, link);
        free(path);
    }
    os_free_list(names);
    return true;
}

static void walk_path(struct walk *walk, const char *path, bool link)
{
    struct os_status status;
    if (!os_status(path, &status)) {
        if (!link || (errno != ENOENT && errno != ELOOP))
            walk->visit(walk->context, path, NULL);
    } else if (!walk->follow_links || first_visit(walk, &status)) {
        bool readable = status.kind != OS_FOLDER || walk_children(walk, path);
        walk->visit(walk->context, path, readable ? &status : NULL);
    }
}

void os_walk(const char *path, bool follow_links, os_visitor *visit, void *context)
{
    struct walk walk = {follow_links, visit, context, NULL};
    walk_path(&walk, path, false);
    tdestroy(walk.seen, free);
}
