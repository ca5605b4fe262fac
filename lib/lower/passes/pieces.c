/* Cuts a huge function into pieces that it calls. Several of the back end's passes take time that
 * grows with the square of a function's blocks, or of a value's uses. */
#include "lower/passes/stretch.h"

/* In instructions. */
enum { BLOCK_WEIGHT = 24, LEAST_FUNCTION = 32768, LEAST_PIECE = 4096, MOST_PIECE = 8192 };

bool needs_cutting(value function)
{
    size_t weight = 0;
    each_block (block, function) {
        weight += BLOCK_WEIGHT;
        each_instruction (instruction, block)
            weight++;
    }
    return weight >= LEAST_FUNCTION;
}

static void split_long_blocks(struct lowering *l, value function)
{
    each_block (block, function) {
        size_t length = 0;
        each_instruction (instruction, block)
            if (!LLVMIsAPHINode(instruction) && ++length % (LEAST_PIECE / 4) == 0) {
                ir_split_before(l, instruction);
                LLVMBuildBr(l->builder, block);
            }
    }
}

static bool add_exit(struct stretch *stretch, size_t exit)
{
    for (size_t i = 0; i < stretch->exit_count; i++)
        if (stretch->exits[i] == exit)
            return true;
    if (stretch->exit_count == MOST_EXITS)
        return false;
    stretch->exits[stretch->exit_count++] = exit;
    return true;
}

static bool find_exits(struct survey *survey, struct stretch *stretch)
{
    stretch->exit_count = 0;
    for (size_t b = stretch->first; b < stretch->end; b++)
        for (unsigned n = successor_count(survey->layout.blocks[b]); n--;) {
            size_t target = layout_successor(&survey->layout, b, n);
            if (target <= stretch->first || (target >= stretch->end && !add_exit(stretch, target)))
                return false;
        }
    return true;
}

/* It ends before a block that nothing jumps over but to leave, so that the next piece can follow.
 */
static bool find_piece(struct survey *survey, struct stretch *piece)
{
    size_t first = piece->first, last_source = first, weight = 0;
    for (size_t b = first + 1; b < survey->layout.count && weight <= MOST_PIECE; b++) {
        const struct summary *next = &survey->summaries[b];
        piece->end = b;
        weight += BLOCK_WEIGHT + next[-1].size;
        if (!next[-1].can_move)
            return false;
        if (weight >= LEAST_PIECE && last_source < b && next[1].first_source >= b &&
            next[1].last_source >= b && find_exits(survey, piece))
            return true;
        if (next->first_source < first)
            return false;
        last_source = next->last_source > last_source ? next->last_source : last_source;
    }
    return false;
}

void cut_into_pieces(struct lowering *l, value function)
{
    split_long_blocks(l, function);
    struct survey survey = survey_blocks(l, function);
    VEC(struct stretch) pieces = {0};
    for (struct stretch piece = {0}; piece.first < survey.layout.count;)
        if (find_piece(&survey, &piece)) {
            vec_push(&pieces, piece);
            piece.first = piece.end;
        } else {
            piece.first++;
        }
    vec_each (piece, &pieces)
        outline(l, &survey.layout, piece);
    free(pieces.items);
    free(survey.layout.positions.entries);
}
