/* The part of the HSA runtime's ABI that HIP uses. The specification's handles are structs of one
 * 64-bit word; here they are the pointers that they hold, which travel the same way. */
#pragma once

#include "support/span.h"

#include <stdatomic.h>

#define HSA_API __attribute__((visibility("default")))

typedef enum {
    HSA_SUCCESS = 0,
    HSA_ERROR = 0x1000,
    HSA_INVALID_ARGUMENT = 0x1001,
    HSA_INVALID_QUEUE_CREATION = 0x1002,
    HSA_INVALID_ALLOCATION = 0x1003,
    HSA_OUT_OF_RESOURCES = 0x1008,
    HSA_INCOMPATIBLE_ARGUMENTS = 0x100d,
    HSA_INVALID_CODE_OBJECT = 0x1010,
    HSA_FROZEN_EXECUTABLE = 0x1012,
    HSA_INVALID_SYMBOL_NAME = 0x1013,
    HSA_VARIABLE_ALREADY_DEFINED = 0x1014,
    HSA_VARIABLE_UNDEFINED = 0x1015,
} hsa_status;

enum hsa_condition { HSA_EQUAL, HSA_NOT_EQUAL, HSA_LESS, HSA_GREATER_OR_EQUAL };

/* The body of a case of a *_get_info function. */
#define ANSWER(value, type, answer) (*(type *)(value) = (answer), HSA_SUCCESS)

struct signal;

enum packet_type {
    PACKET_VENDOR = 0,
    PACKET_INVALID = 1,
    PACKET_DISPATCH = 2,
    PACKET_BARRIER_AND = 3,
};

enum { VENDOR_BARRIER_VALUE = 2 };

/* An AQL packet. */
struct packet {
    _Atomic uint16_t header; /* the low byte is the packet_type */
    uint16_t setup;          /* the low byte is a vendor packet's format */
    uint16_t workgroup_xy[2];
    union {
        struct {
            uint16_t workgroup_z, reserved;
            uint32_t grid[3];
            uint32_t private_size, group_size;
            uint64_t descriptor, kernarg;
        } dispatch;
        struct signal *dependencies[5];
        struct {
            struct signal *signal;
            int64_t value, mask;
            enum hsa_condition condition;
        } barrier_value;
        uint8_t body[48];
    };
    struct signal *completion;
};

_Static_assert(sizeof(struct packet) == 64, "an AQL packet has 64 bytes");

/* hsa_queue_t, continued as amd_queue_t, which kernels may read. */
struct amd_queue {
    uint32_t type, features;
    struct packet *ring;
    struct signal *doorbell;
    uint32_t size, reserved0;
    uint64_t id;
    uint32_t reserved1[4];
    _Atomic uint64_t write_index;
    uint32_t shared_aperture_high, private_aperture_high;
    uint32_t reserved2[14];
    _Atomic uint64_t read_index;
    uint32_t reserved3[30];
};

_Static_assert(offsetof(struct amd_queue, shared_aperture_high) == 64 &&
                   offsetof(struct amd_queue, read_index) == 128,
               "the layout of amd_queue_t");
