/* Graphs. A node can depend only on older ones, so we run the nodes in order in one stream. HIP's
 * own graphs would bypass what our launches do for printf, faults and stacks. */
#include "cuda/work.h"

#include <string.h>

struct CUgraphNode_st {
    struct work work;
    size_t index;
    void **arguments; /* of a kernel: the pointers, then the packed values that they point to */
};

struct CUgraph_st {
    VEC(CUgraphNode) nodes;
};

struct CUgraphExec_st {
    struct CUgraph_st graph;
};

static void set_work(CUgraphNode node, const struct work *work)
{
    void **old = node->arguments; /* the new work may point into them */
    node->work = *work;
    node->arguments = NULL;
    if (work->type == CU_GRAPH_NODE_TYPE_KERNEL) {
        const ptx2gcn_kernel *kernel = work->kernel.function->kernel;
        const struct kernel_info *info = kernel->info;
        node->arguments = xcalloc(1, info->param_count * sizeof(void *) + info->param_bytes + 1);
        uint8_t *packed = (uint8_t *)(node->arguments + info->param_count);
        if (work->kernel.packed)
            memcpy(packed, work->kernel.packed, info->param_bytes);
        else
            kernel_pack(kernel, work->kernel.arguments, packed);
        for (uint32_t i = 0; i < info->param_count; i++)
            node->arguments[i] = packed + info->params[i].offset;
        node->work.kernel.arguments = node->arguments;
        node->work.kernel.packed = NULL;
    }
    free((void *)old);
}

CUgraphNode graph_append(CUgraph graph, const struct work *work)
{
    CUgraphNode node = xcalloc(1, sizeof *node);
    node->index = graph->nodes.count;
    set_work(node, work);
    vec_push(&graph->nodes, node);
    return node;
}

static void clear(CUgraph graph)
{
    vec_each (node, &graph->nodes) {
        free((void *)(*node)->arguments);
        free(*node);
    }
    free((void *)graph->nodes.items);
    *graph = (struct CUgraph_st){0};
}

static void copy_nodes(CUgraph to, CUgraph from)
{
    clear(to);
    vec_each (node, &from->nodes)
        graph_append(to, &(*node)->work);
}

CUresult cuGraphCreate(CUgraph *graph, unsigned flags)
{
    return flags ? CUDA_ERROR_INVALID_VALUE : ANSWER(graph, xcalloc(1, sizeof **graph));
}

CUresult cuGraphDestroy(CUgraph graph)
{
    if (!graph)
        return CUDA_ERROR_INVALID_VALUE;
    clear(graph);
    free(graph);
    return 0;
}

CUresult cuGraphClone(CUgraph *clone, CUgraph graph)
{
    TRY(cuGraphCreate(graph ? clone : NULL, 0));
    copy_nodes(*clone, graph);
    return 0;
}

CUresult cuGraphGetNodes(CUgraph graph, CUgraphNode *nodes, size_t *count)
{
    if (!graph || !count)
        return CUDA_ERROR_INVALID_VALUE;
    for (size_t i = 0; nodes && i < *count; i++)
        nodes[i] = i < graph->nodes.count ? graph->nodes.items[i] : NULL;
    if (!nodes || *count > graph->nodes.count)
        *count = graph->nodes.count;
    return 0;
}

CUresult cuGraphNodeGetType(CUgraphNode node, int *type)
{
    return node ? ANSWER(type, node->work.type) : CUDA_ERROR_INVALID_VALUE;
}

static int add_node(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count,
                    const struct work *work)
{
    if (!graph || (count && !after))
        return CUDA_ERROR_INVALID_VALUE;
    return ANSWER(node, graph_append(graph, work));
}

static int describe_launch(struct work *work, const CUDA_KERNEL_NODE_PARAMS_v1 *params)
{
    CUcontext context;
    TRY(context_enter(&context));
    return params ? work_from_launch(work, context, params) : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGraphAddKernelNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                              size_t count, const CUDA_KERNEL_NODE_PARAMS_v1 *params)
{
    struct work work;
    TRY(describe_launch(&work, params));
    return add_node(node, graph, after, count, &work);
}

CUresult cuGraphAddMemcpyNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                              size_t count, const CUDA_MEMCPY3D *params)
{
    struct work work;
    TRY(work_from_copy(&work, params));
    return add_node(node, graph, after, count, &work);
}

CUresult cuGraphAddMemsetNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                              size_t count, const CUDA_MEMSET_NODE_PARAMS *params)
{
    struct work work;
    TRY(work_from_fill(&work, params));
    return add_node(node, graph, after, count, &work);
}

CUresult cuGraphAddHostNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                            size_t count, const CUDA_HOST_NODE_PARAMS *params)
{
    if (!params || !params->fn)
        return CUDA_ERROR_INVALID_VALUE;
    struct work work = {CU_GRAPH_NODE_TYPE_HOST,
                        .host = {.function = params->fn, .data = params->userData}};
    return add_node(node, graph, after, count, &work);
}

CUresult cuGraphAddEmptyNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                             size_t count)
{
    return add_node(node, graph, after, count, &(struct work){.type = CU_GRAPH_NODE_TYPE_EMPTY});
}

static bool is_kernel(CUgraphNode node)
{
    return node && node->work.type == CU_GRAPH_NODE_TYPE_KERNEL;
}

CUresult cuGraphKernelNodeGetParams(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS_v1 *params)
{
    if (!is_kernel(node) || !params)
        return CUDA_ERROR_INVALID_VALUE;
    const struct launch *launch = &node->work.kernel.launch;
    *params = (CUDA_KERNEL_NODE_PARAMS_v1){node->work.kernel.function,
                                           launch->grid.x,
                                           launch->grid.y,
                                           launch->grid.z,
                                           launch->block.x,
                                           launch->block.y,
                                           launch->block.z,
                                           launch->shared_bytes,
                                           node->arguments,
                                           NULL};
    return 0;
}

CUresult cuGraphKernelNodeSetParams(CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS_v1 *params)
{
    struct work work;
    if (!is_kernel(node))
        return CUDA_ERROR_INVALID_VALUE;
    TRY(describe_launch(&work, params));
    work.kernel.launch.cooperative = node->work.kernel.launch.cooperative;
    set_work(node, &work);
    return 0;
}

CUresult cuGraphExecKernelNodeSetParams(CUgraphExec exec, CUgraphNode node,
                                        const CUDA_KERNEL_NODE_PARAMS_v1 *params)
{
    if (!exec || !node || node->index >= exec->graph.nodes.count)
        return CUDA_ERROR_INVALID_VALUE;
    return cuGraphKernelNodeSetParams(exec->graph.nodes.items[node->index], params);
}

/* The flags concern memory nodes, uploading and priorities, which we do not have. */
CUresult cuGraphInstantiateWithFlags(CUgraphExec *exec, CUgraph graph, unsigned long long flags)
{
    (void)flags;
    if (!exec || !graph)
        return CUDA_ERROR_INVALID_VALUE;
    *exec = xcalloc(1, sizeof **exec);
    copy_nodes(&(*exec)->graph, graph);
    return 0;
}

CUresult cuGraphInstantiate_v2(CUgraphExec *exec, CUgraph graph, CUgraphNode *failed, char *log,
                               size_t log_size)
{
    if (failed)
        *failed = NULL;
    if (log && log_size)
        *log = 0;
    return cuGraphInstantiateWithFlags(exec, graph, 0);
}

/* Unlike CUDA we can take any change, also of the graph's shape. */
CUresult cuGraphExecUpdate(CUgraphExec exec, CUgraph graph, CUgraphNode *failed, int *result)
{
    if (!exec || !graph)
        return CUDA_ERROR_INVALID_VALUE;
    copy_nodes(&exec->graph, graph);
    if (failed)
        *failed = NULL;
    if (result)
        *result = 0;
    return 0;
}

CUresult cuGraphExecUpdate_v2(CUgraphExec exec, CUgraph graph, CUgraphExecUpdateResultInfo *info)
{
    TRY(ANSWER(info, (CUgraphExecUpdateResultInfo){0}));
    return cuGraphExecUpdate(exec, graph, NULL, NULL);
}

CUresult cuGraphExecDestroy(CUgraphExec exec)
{
    return cuGraphDestroy((CUgraph)exec);
}

CUresult cuGraphUpload(CUgraphExec exec, CUstream stream)
{
    return exec ? stream_enter(&stream) : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGraphLaunch(CUgraphExec exec, CUstream stream)
{
    if (!exec)
        return CUDA_ERROR_INVALID_VALUE;
    TRY(stream_enter(&stream));
    vec_each (node, &exec->graph.nodes) {
        const struct work *work = &(*node)->work;
        if (is_kernel(*node) &&
            work->kernel.function->kernel->services->gpu != stream->resource.context->gpu)
            return LACKS("launching a graph on another device");
        TRY(work_submit(stream, work));
    }
    return 0;
}
