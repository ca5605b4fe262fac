/* Graphs. A node can depend only on older ones, so we run the nodes in order in one stream. HIP's
 * own graphs would bypass what our launches do for printf, faults and stacks. */
#include "cuda/library.h"
#include "cuda/work.h"

struct CUgraphNode_st {
    struct work work;
    uint64_t graph_id;
    size_t index;
    void **arguments; /* of a kernel: the pointers, then the packed values that they point to */
};

struct CUgraph_st {
    uint64_t id;
    VEC(CUgraphNode) nodes;
};

struct CUgraphExec_st {
    struct CUgraph_st graph; /* with the id of the one that it was last updated from */
    uint64_t first_id;       /* of the one that it was made from */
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
        kernel_pack(kernel, work->kernel.arguments, packed);
        for (uint32_t i = 0; i < info->param_count; i++)
            node->arguments[i] = packed + info->params[i].offset;
        node->work.kernel.arguments = node->arguments;
    }
    free((void *)old);
}

CUgraphNode graph_append(CUgraph graph, const struct work *work)
{
    CUgraphNode node = xcalloc(1, sizeof *node);
    node->graph_id = graph->id;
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
    *graph = (struct CUgraph_st){.id = graph->id};
}

static void copy_nodes(CUgraph to, CUgraph from)
{
    clear(to);
    vec_each (node, &from->nodes)
        graph_append(to, &(*node)->work);
}

CUresult cuGraphCreate(CUgraph *graph, unsigned flags)
{
    TRY(ANSWER(flags ? NULL : graph, xcalloc(1, sizeof **graph)));
    (*graph)->id = unique_id();
    return 0;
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
    for (size_t i = 0; i < count; i++)
        if (!after[i] || after[i]->graph_id != graph->id)
            return CUDA_ERROR_INVALID_VALUE;
    return ANSWER(node, graph_append(graph, work));
}

static int set_launch(CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS_v1 *params)
{
    CUcontext context;
    TRY(context_enter(&context));
    if (!params)
        return CUDA_ERROR_INVALID_VALUE;
    struct kernel_work run = {params->func,
                              {{params->gridDimX, params->gridDimY, params->gridDimZ},
                               {params->blockDimX, params->blockDimY, params->blockDimZ},
                               params->sharedMemBytes,
                               node->work.kernel.launch.cooperative},
                              params->kernelParams};
    TRY(function_resolve(&run.function, context));
    const ptx2gcn_kernel *kernel = run.function->kernel;
    TRY(explain(kernel_check(kernel, &run.launch)));
    void *unpacked[kernel->info->param_count + 1];
    if (!run.arguments) {
        TRY(launch_unpack(params->extra, kernel->info, unpacked));
        run.arguments = unpacked;
    }
    set_work(node, &(struct work){CU_GRAPH_NODE_TYPE_KERNEL, .kernel = run});
    return 0;
}

CUresult cuGraphAddKernelNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                              size_t count, const CUDA_KERNEL_NODE_PARAMS_v1 *params)
{
    struct CUgraphNode_st draft = {0};
    int error = set_launch(&draft, params) ?: add_node(node, graph, after, count, &draft.work);
    free((void *)draft.arguments);
    return error;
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
    return is_kernel(node) ? set_launch(node, params) : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGraphExecKernelNodeSetParams(CUgraphExec exec, CUgraphNode node,
                                        const CUDA_KERNEL_NODE_PARAMS_v1 *params)
{
    if (!exec || !node || node->index >= exec->graph.nodes.count ||
        (node->graph_id != exec->first_id && node->graph_id != exec->graph.id))
        return CUDA_ERROR_INVALID_VALUE;
    return cuGraphKernelNodeSetParams(exec->graph.nodes.items[node->index], params);
}

static int from_v2(const struct kernel_node_v2 *params, CUDA_KERNEL_NODE_PARAMS_v1 *v1)
{
    if (!params)
        return CUDA_ERROR_INVALID_VALUE;
    *v1 = params->v1;
    if (v1->func)
        return 0;
    v1->func = (CUfunction)params->kern;
    return params->ctx ? function_resolve(&v1->func, params->ctx) : 0;
}

CUresult cuGraphAddKernelNode_v2(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                                 size_t count, const struct kernel_node_v2 *params)
{
    CUDA_KERNEL_NODE_PARAMS_v1 v1;
    return from_v2(params, &v1) ?: cuGraphAddKernelNode(node, graph, after, count, &v1);
}

CUresult cuGraphKernelNodeGetParams_v2(CUgraphNode node, struct kernel_node_v2 *params)
{
    TRY(cuGraphKernelNodeGetParams(node, params ? &params->v1 : NULL));
    params->kern = NULL;
    params->ctx = params->v1.func->module->resource.context;
    return 0;
}

CUresult cuGraphKernelNodeSetParams_v2(CUgraphNode node, const struct kernel_node_v2 *params)
{
    CUDA_KERNEL_NODE_PARAMS_v1 v1;
    return from_v2(params, &v1) ?: cuGraphKernelNodeSetParams(node, &v1);
}

CUresult cuGraphExecKernelNodeSetParams_v2(CUgraphExec exec, CUgraphNode node,
                                           const struct kernel_node_v2 *params)
{
    CUDA_KERNEL_NODE_PARAMS_v1 v1;
    return from_v2(params, &v1) ?: cuGraphExecKernelNodeSetParams(exec, node, &v1);
}

/* The flags concern memory nodes, uploading and priorities, which we do not have. */
CUresult cuGraphInstantiateWithFlags(CUgraphExec *exec, CUgraph graph, unsigned long long flags)
{
    (void)flags;
    if (!exec || !graph)
        return CUDA_ERROR_INVALID_VALUE;
    *exec = xcalloc(1, sizeof **exec);
    (*exec)->first_id = (*exec)->graph.id = graph->id;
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
    exec->graph.id = graph->id;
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
    return exec ? stream_find(&stream) : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGraphLaunch(CUgraphExec exec, CUstream stream)
{
    if (!exec)
        return CUDA_ERROR_INVALID_VALUE;
    TRY(stream_enter(&stream));
    vec_each (node, &exec->graph.nodes) {
        const struct work *work = &(*node)->work;
        if (is_kernel(*node) &&
            work->kernel.function->kernel->services != &stream->resource.context->services)
            return LACKS("launching a graph in another context");
        TRY(work_submit(stream, work));
    }
    return 0;
}
