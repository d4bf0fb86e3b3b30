#include "call_pairs.h"

#include "sample_ptx.h"

#include <cuda.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

static ptxjit_context *gpu;
static ptxjit_stream *stream, *side;
static ptxjit_event *event, *earlier_event;
static ptxjit_buffer *number, *ordered;
static ptxjit_pinned *host;
static ptxjit_array *array;
static ptxjit_module *module;
static ptxjit_kernel *kernel;
static ptxjit_graph *graph;

/* Each call keeps its first failure in `error`, and goes on to clean up. */
#define THEN(function, ...) ((void)(*error || function(__VA_ARGS__, error)))
#define CALL(name) static void name(ptxjit_error **error)

static void launch_with(const ptxjit_kernel *code, const ptxjit_buffer *buffer,
                        const ptxjit_stream *on, ptxjit_error **error) {
    ptxjit_launch_config config = PTXJIT_LAUNCH_CONFIG(1, 1);
    config.stream = on;
    THEN(ptxjit_kernel_launch, code, &config, (ptxjit_arg[]){PTXJIT_ARG(buffer)}, 1);
}

/* The replay shows whether the graph kept what slipped into it from the other thread. */
static void end_and_replay(const ptxjit_stream *first, ptxjit_error **error) {
    ptxjit_graph *made = NULL;
    ptxjit_stream_end_capture(first, &made, *error ? NULL : error);
    THEN(ptxjit_graph_launch, made, first);
    ptxjit_graph_free(made);
}

CALL(capture) {
    if (ptxjit_stream_begin_capture(stream, error) == PTXJIT_STATUS_OK) {
        end_and_replay(stream, error);
    }
}

CALL(capture_with_temporaries) {
    if (ptxjit_stream_begin_capture(stream, error) != PTXJIT_STATUS_OK) {
        return;
    }
    for (int i = 0; i < 2; i++) {
        ptxjit_buffer *temporary = NULL;
        THEN(ptxjit_stream_alloc, stream, 4, &temporary);
        launch_with(kernel, temporary, stream, error);
        ptxjit_buffer_free(temporary);
    }
    THEN(ptxjit_event_record, event, stream);
    end_and_replay(stream, error);
    ptxjit_event_record(event, stream, NULL);
}

CALL(join_a_capture) {
    ptxjit_event *fork = NULL;
    THEN(ptxjit_event_new, gpu, &fork);
    if (!*error && ptxjit_stream_begin_capture(side, error) == PTXJIT_STATUS_OK) {
        THEN(ptxjit_event_record, fork, side);
        THEN(ptxjit_stream_wait_for, stream, fork);
        THEN(ptxjit_event_record, fork, stream);
        THEN(ptxjit_stream_wait_for, side, fork);
        end_and_replay(side, error);
    }
    ptxjit_event_free(fork);
}

CALL(launch) {
    launch_with(kernel, number, stream, error);
}

CALL(launch_on_the_default_stream) {
    launch_with(kernel, number, NULL, error);
}

CALL(launch_on_another_stream) {
    launch_with(kernel, ordered, side, error);
}

CALL(launch_with_a_dropped_buffer) {
    ptxjit_buffer *dropped = NULL;
    THEN(ptxjit_buffer_new, gpu, 4, &dropped);
    launch_with(kernel, dropped, stream, error);
    ptxjit_buffer_free(dropped);
}

CALL(launch_from_a_dropped_module) {
    ptxjit_module *dropped = NULL;
    ptxjit_kernel *code = NULL;
    THEN(ptxjit_module_load, gpu, PTX_ADDERS, strlen(PTX_ADDERS), NULL, &dropped);
    THEN(ptxjit_module_prepare, dropped, (const char *[]){"add_one"}, 1);
    THEN(ptxjit_module_get_kernel, dropped, "add_one", &code);
    launch_with(code, number, stream, error);
    ptxjit_kernel_free(code);
    ptxjit_module_free(dropped);
}

CALL(use_a_variable) {
    ptxjit_buffer *variable = NULL;
    THEN(ptxjit_module_get_variable, module, "counter", &variable);
    launch_with(kernel, variable, stream, error);
    ptxjit_buffer_free(variable);
}

CALL(fill) {
    THEN(ptxjit_stream_fill, stream, ordered, "abcdefgh", 8);
}

CALL(copy) {
    THEN(ptxjit_stream_copy, stream, number, ordered);
}

CALL(copy_out_and_wait) {
    THEN(ptxjit_stream_copy_out, stream, host, 0, 8, number);
    THEN(ptxjit_pinned_data, host, &(void *){NULL});
}

CALL(allocate_on_the_stream) {
    ptxjit_buffer *made = NULL;
    THEN(ptxjit_stream_alloc, stream, 4, &made);
    ptxjit_buffer_free(made);
}

CALL(wait_for_the_stream) {
    THEN(ptxjit_stream_synchronize, stream);
}

CALL(wait_through_a_second_handle) {
    ptxjit_stream *second = NULL;
    THEN(ptxjit_stream_adopt, gpu, ptxjit_stream_raw(stream), &second);
    THEN(ptxjit_stream_synchronize, second);
    ptxjit_stream_free(second);
}

CALL(ask_the_stream) {
    THEN(ptxjit_stream_is_done, stream, &(bool){false});
}

CALL(use_the_adopted_default_stream) {
    ptxjit_stream *adopted = NULL;
    THEN(ptxjit_stream_adopt, gpu, NULL, &adopted);
    THEN(ptxjit_stream_is_done, adopted, &(bool){false});
    THEN(ptxjit_stream_synchronize, adopted);
    ptxjit_stream_free(adopted);
}

CALL(wait_for_all_work) {
    THEN(ptxjit_context_synchronize, gpu);
}

CALL(ask_for_memory) {
    THEN(ptxjit_context_memory, gpu, &(size_t){0}, &(size_t){0});
}

CALL(record) {
    THEN(ptxjit_event_record, event, stream);
}

CALL(record_a_dropped_event) {
    ptxjit_event *dropped = NULL;
    THEN(ptxjit_event_new, gpu, &dropped);
    THEN(ptxjit_event_record, dropped, stream);
    ptxjit_event_free(dropped);
}

CALL(record_on_the_default_stream) {
    THEN(ptxjit_event_record, event, NULL);
}

CALL(wait_for_the_event) {
    THEN(ptxjit_event_synchronize, event);
}

CALL(ask_the_event) {
    THEN(ptxjit_event_is_done, event, &(bool){false});
}

CALL(time_the_event) {
    THEN(ptxjit_event_elapsed_ms, earlier_event, event, &(double){0});
}

CALL(order_after_an_event) {
    THEN(ptxjit_stream_wait_for, stream, earlier_event);
}

CALL(launch_the_graph) {
    THEN(ptxjit_graph_launch, graph, stream);
}

CALL(read_and_write) {
    THEN(ptxjit_buffer_read, ordered, 0, &(uint32_t){0}, 4);
    THEN(ptxjit_buffer_write, number, 0, "abcd", 4);
    THEN(ptxjit_array_read, array, &(uint32_t){0}, 4);
}

CALL(make_pinned_memory) {
    ptxjit_pinned *made = NULL;
    THEN(ptxjit_pinned_new, gpu, 4, &made);
    ptxjit_pinned_free(made);
}

CALL(make_an_array) {
    ptxjit_array *made = NULL;
    ptxjit_texture *texture = NULL;
    THEN(ptxjit_array_new, gpu, PTXJIT_ARRAY_FORMAT_FLOAT, 1, 4, 0, 0, &made);
    THEN(ptxjit_texture_new, made, NULL, &texture);
    ptxjit_texture_free(texture);
    ptxjit_array_free(made);
}

CALL(use_a_new_stream) {
    ptxjit_stream *made = NULL;
    THEN(ptxjit_stream_new, gpu, &made);
    launch_with(kernel, ordered, made, error);
    THEN(ptxjit_stream_synchronize, made);
    ptxjit_stream_free(made);
}

#define ROW(call)                                                                                  \
    { #call, call }
static const struct {
    const char *name;
    void (*run)(ptxjit_error **error);
} calls[] = {
    ROW(capture),
    ROW(capture_with_temporaries),
    ROW(join_a_capture),
    ROW(launch),
    ROW(launch_on_the_default_stream),
    ROW(launch_on_another_stream),
    ROW(launch_with_a_dropped_buffer),
    ROW(launch_from_a_dropped_module),
    ROW(use_a_variable),
    ROW(fill),
    ROW(copy),
    ROW(copy_out_and_wait),
    ROW(allocate_on_the_stream),
    ROW(wait_for_the_stream),
    ROW(wait_through_a_second_handle),
    ROW(ask_the_stream),
    ROW(use_the_adopted_default_stream),
    ROW(wait_for_all_work),
    ROW(ask_for_memory),
    ROW(record),
    ROW(record_a_dropped_event),
    ROW(record_on_the_default_stream),
    ROW(wait_for_the_event),
    ROW(ask_the_event),
    ROW(time_the_event),
    ROW(order_after_an_event),
    ROW(launch_the_graph),
    ROW(read_and_write),
    ROW(make_pinned_memory),
    ROW(make_an_array),
    ROW(use_a_new_stream),
};
const size_t racing_call_count = COUNT_OF(calls), capturing_call_count = 3;

const char *racing_call_name(size_t call) {
    return calls[call].name;
}

void prepare_races(ptxjit_context *context, bool on_blocking_stream) {
    gpu = context;
    stream = on_blocking_stream ? new_stream(gpu) : new_non_blocking(gpu);
    side = new_non_blocking(gpu);
    number = new_buffer(gpu, 8);
    ordered = alloc_on(stream, 8);
    host = new_pinned(gpu, 8);
    array = new_array(gpu, PTXJIT_ARRAY_FORMAT_FLOAT, 1, 1, 0, 0);
    module = load_with(gpu, PTX_VARIABLES, NULL);
    kernel = get_kernel(module, "scale");
    event = new_event(gpu);
    earlier_event = new_event(gpu);
    EXPECT_OK(ptxjit_event_record(earlier_event, stream, error_slot()));
    begin_capture(side);
    launch_on(kernel, ordered, side);
    graph = end_capture(side);
}

typedef struct racer {
    size_t call;
    size_t rounds;
    char failure[512];
} racer;

static atomic_int unfinished;

static bool is_excused(const ptxjit_error *error) {
    switch (ptxjit_error_cuda_result(error)) {
    case CUDA_ERROR_STREAM_CAPTURE_IMPLICIT:
    /* The other thread went on with a stream that had joined. */
    case CUDA_ERROR_STREAM_CAPTURE_UNJOINED:
    /* It recorded an event again between its being waited for and timed. */
    case CUDA_ERROR_NOT_READY:
        return true;
    default:
        return ptxjit_error_status(error) == PTXJIT_STATUS_INVALID_ARGUMENT &&
               strstr(ptxjit_error_message(error), "capture");
    }
}

/* The quicker call goes on, but not for ever: compute-sanitizer frees only between launches. */
static void *repeat(void *argument) {
    racer *self = argument;
    for (size_t round = 1; unfinished && round <= 1000 * self->rounds; round++) {
        ptxjit_error *error = NULL;
        calls[self->call].run(&error);
        if (error && !is_excused(error) && !self->failure[0]) {
            (void)snprintf(self->failure, sizeof self->failure, "%s: %s", calls[self->call].name,
                           ptxjit_error_message(error));
        }
        ptxjit_error_free(error);
        unfinished -= round == self->rounds;
    }
    return NULL;
}

const char *race_calls(size_t first, size_t second, size_t rounds) {
    static racer racers[2];
    racers[0] = (racer){first, rounds, ""};
    racers[1] = (racer){second, rounds, ""};
    EXPECT_OK(ptxjit_event_record(event, stream, error_slot()));
    unfinished = 2;
    pthread_t other;
    EXPECT_TRUE(pthread_create(&other, NULL, repeat, &racers[1]) == 0);
    repeat(&racers[0]);
    pthread_join(other, NULL);
    EXPECT_OK(ptxjit_context_synchronize(gpu, error_slot()));
    return racers[0].failure[0]   ? racers[0].failure
           : racers[1].failure[0] ? racers[1].failure
                                  : NULL;
}
