/* A module's top level (PTX ISA 11.1, 11.6), and what it shows to the host. */
#include "ptx/parser.h"

#include <stdio.h>
#include <string.h>

enum { HIGHEST_ISA_MAJOR = 9 };

static void parse_version(struct parser *p)
{
    if (!parser_accept_word(p, W_version))
        parser_expected(p, "'.version', with which PTX starts");
    const char *text = p->token.text;
    if (p->token.kind != TOKEN_DECIMAL || p->token.end - text < 3)
        parser_expected(p, "a version such as 8.0");
    if (p->token.end - text != 3 || text[1] != '.' || text[0] == '0')
        parser_fail(p, text, "this PTX version is unknown; the latest known is %d.x",
                    HIGHEST_ISA_MAJOR);
    p->file->isa_version = 10 * (text[0] - '0') + text[2] - '0';
    if (p->file->isa_version < 23)
        parser_fail(p, text, "PTX before version 2.3 is not supported");
    parser_take(p);
}

void parse_target(struct parser *p)
{
    do {
        const char *at = p->token.text, *name = parser_identifier(p)->text;
        const char *number = strchr(name, '_');
        if (!strncmp(name, "sm_", 3) || !strncmp(name, "compute_", 8)) {
            char *suffix;
            unsigned long sm = strtoul(number + 1, &suffix, 10);
            if (sm < 10 || sm > 999 ||
                (*suffix && strcmp(suffix, "a") != 0 && strcmp(suffix, "f") != 0))
                parser_fail(p, at, "unknown target '%s'", name);
            p->sm = sm;
        } else if (strcmp(name, "debug") != 0 && strcmp(name, "texmode_unified") != 0 &&
                   strcmp(name, "texmode_independent") != 0) {
            parser_fail(p, at, "unknown target '%s'", name);
        }
    } while (parser_accept(p, ','));
}

static void parse_header(struct parser *p)
{
    parse_version(p);
    const char *at = p->token.text;
    if (!parser_accept_word(p, W_target))
        parser_expected(p, "'.target'");
    do
        parse_target(p);
    while (parser_accept_word(p, W_target));
    p->file->sm = p->sm;
    if (p->sm < 20)
        parser_fail(p, at, ".target must name an architecture from sm_20 on");
    at = p->token.text;
    if (!parser_accept_word(p, W_address_size) || parse_literal(p) != 64)
        parser_fail(p, at, "only '.address_size 64' is supported");
}

static void parse_alias(struct parser *p)
{
    const char *at = p->token.text;
    struct symbol *alias = parse_symbol(p, SYMBOL_FUNCTION, "a function");
    parser_expect(p, ',');
    struct symbol *aliasee = parse_symbol(p, SYMBOL_FUNCTION, "a function");
    parser_expect(p, ';');
    if (alias->function->text || alias->definition != alias || aliasee->definition != aliasee ||
        alias == aliasee)
        parser_fail(p, at, "an alias is a function without a body, and names one with a body");
    alias->definition = aliasee;
}

static enum linkage parse_linkage(struct parser *p)
{
    if (parser_accept_word(p, W_extern))
        return LINKAGE_EXTERN;
    if (parser_accept_word(p, W_visible))
        return LINKAGE_VISIBLE;
    return parser_accept_word(p, W_weak) || parser_accept_word(p, W_common) ? LINKAGE_WEAK
                                                                            : LINKAGE_INTERNAL;
}

static void parse_declaration(struct parser *p)
{
    enum linkage linkage = parse_linkage(p);
    enum word word = parser_word(p);
    if (word == W_entry || word == W_func)
        parse_function(p, linkage);
    else if (word >= W_reg && word <= W_param)
        parse_variables(p, linkage);
    else
        parser_expected(p, "a kernel, a function or a variable");
}

static void parse_file(struct parser *p)
{
    jmp_buf on_error;
    p->on_error = &on_error;
    if (setjmp(on_error))
        return;
    parse_header(p);
    const char *end = p->file->source.text + p->file->source.size;
    while (end > p->token.text && !end[-1])
        end--;
    while (p->token.text < end) {
        if (parser_accept_word(p, W_alias))
            parse_alias(p);
        else if (!parser_skip_annotation(p))
            parse_declaration(p);
    }
}

/* Hand-written PTX may define .global or .const variables inside a body. The data block needs them
 * before any kernel is compiled, so such bodies cannot wait. */
static void read_bodies_with_data(struct ptx_module *module, struct diag *diag)
{
    vec_each (function, &module->functions)
        if ((*function)->defines_data)
            parse_body(module, *function, diag);
}

static struct kernel_info describe_kernel(struct ptx_module *module,
                                          const struct ptx_function *kernel)
{
    struct kernel_param *params =
        arena_new(&module->arena, struct kernel_param, kernel->param_count);
    struct kernel_info info = {.name = kernel->symbol->name,
                               .params = params,
                               .param_count = kernel->param_count,
                               .max_threads = kernel->max_threads};
    memcpy(info.required_block, kernel->required_block, sizeof info.required_block);
    for (uint32_t i = 0; i < kernel->param_count; i++) {
        const struct symbol *param = kernel->signature[i];
        params[i] =
            (struct kernel_param){param->offset, param->size, word_infos[param->type].spelling};
        info.param_bytes = param->offset + param->size;
    }
    return info;
}

static void describe_module(struct ptx_module *module)
{
    vec_each (function, &module->functions)
        if ((*function)->is_kernel && (*function)->text &&
            (*function)->symbol->definition == (*function)->symbol)
            vec_push(&module->kernels, *function);
    struct kernel_info *kernels =
        arena_new(&module->arena, struct kernel_info, module->kernels.count);
    for (size_t i = 0; i < module->kernels.count; i++)
        kernels[i] = describe_kernel(module, module->kernels.items[i]);
    module->info.kernels = kernels;
    module->info.kernel_count = module->kernels.count;
    module->info.sm = module->files->sm;
    module->info.isa_version = module->files->isa_version;
}

struct ptx_module *ptx_parse(const struct source *sources, size_t count, struct diag *diag)
{
    unsigned errors_before = diag->errors;
    struct ptx_module *module = xcalloc(1, sizeof *module);
    module->files = arena_new(&module->arena, struct source_file, count);
    for (size_t i = 0; i < count; i++) {
        struct source_file *file = &module->files[module->file_count++];
        *file = (struct source_file){.source = sources[i], .names = names_create(&module->arena)};
        struct parser p;
        parser_start(&p, module, file, file->source.text, diag);
        parse_file(&p);
        parser_finish(&p);
    }
    if (diag->errors == errors_before) {
        link_files(module, diag);
        read_bodies_with_data(module, diag);
    }
    if (diag->errors == errors_before)
        lay_out_data(module, diag);
    if (diag->errors != errors_before) {
        ptx_free(module);
        return NULL;
    }
    describe_module(module);
    return module;
}

void ptx_free(struct ptx_module *module)
{
    if (!module)
        return;
    for (size_t i = 0; i < module->file_count; i++)
        names_free(module->files[i].names);
    free(module->symbols.items);
    free(module->functions.items);
    free(module->kernels.items);
    free(module->unresolved.items);
    free(module->exported.items);
    arena_free(&module->arena);
    free(module);
}

const struct module_info *ptx_info(const struct ptx_module *module)
{
    return &module->info;
}
