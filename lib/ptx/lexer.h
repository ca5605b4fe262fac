#pragma once

#include "support/span.h"

/* A punctuation mark is its own character. */
enum token_kind {
    TOKEN_END,
    TOKEN_INVALID = 256,
    TOKEN_NAME,      /* with any dotted suffixes: ld.global.u32, %tid.x */
    TOKEN_DIRECTIVE, /* .reg */
    TOKEN_INTEGER,
    TOKEN_DECIMAL, /* 1.5e3 */
    TOKEN_F32,     /* 0f3F800000 */
    TOKEN_F64,     /* 0d3FF0000000000000 */
    TOKEN_STRING,
    TOKEN_SHL,
    TOKEN_SHR,
    TOKEN_LE,
    TOKEN_GE,
    TOKEN_EQ,
    TOKEN_NE,
    TOKEN_AND,
    TOKEN_OR,
};

struct token {
    int kind;
    const char *text, *end;
};

/* The token at or after `text`, which ends in a NUL. */
struct token lex(const char *text);

/* What follows the brace that closes the one at `text`, or NULL if there is none. */
const char *lex_skip_block(const char *text);
