/* How a wrapper finds the library that it was loaded in place of. */
#pragma once

/* The wrapper exports an empty request under this name, and looks that up with dlsym. The auditor
 * of `ptx2gcn run` answers with the request that it redirected. */
#define OS_REQUEST_SYMBOL "nvrtcOriginalRequest"
#define OS_REQUEST_WRAPPER "libnvrtc."

struct os_request {
    void *requester; /* the library or program whose search path applies */
    char name[4096];
};

/* Opens what the loader would have opened, or returns NULL. */
void *os_request_open(const struct os_request *request, void *wrapper);
