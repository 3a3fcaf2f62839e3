/* The contract between the files of a sketch. A function that makes a call returns its result, or NULL if
 * that is not known. */
#pragma once

#include "rules/engine/sketch/sketch.h"

typedef struct {
    Function *named, *through; /* as in Scene */
    Arguments arguments;
    const Term *result_address; /* may be NULL */
    const Term *owned;
    Evidence evidence;
} SketchCall;

/* sketch.c */
const Term *scene_unknown(const Scene *scene, guint64 serial); /* one that the present site gives */
void sketch_store(Sketch *sketch, const Term *address, const Term *value);
void sketch_copy(Sketch *sketch, const Term *to, const Term *from);                 /* a whole object */
const Term *scene_enter(Scene *caller, Function *function, const SketchCall *call); /* if the guide lets it */

/* calls.c */
void arguments_add(Arguments *arguments, const Term *term);
Arguments arguments_from(const Arguments *all, guint first);

/* A callable is a function, a functor or a binder. The second gives it, or else what a holder of one has. */
bool sketch_is_callable(const Sketch *sketch, const Term *term);
const Term *sketch_callable_in(const Sketch *sketch, const Term *term);
/* What a parameter gets from a library that was given this address to pass on. */
const Term *sketch_forwarded(const Sketch *sketch, const Term *address, bool is_this);

const Term *scene_call(Scene *scene, const Op *op);
/* A functor among them takes `closure` first, which may be NULL. */
const Term *scene_enter_targets(Scene *scene, Function *target, SketchCall call, const Term *closure);
const Term *scene_call_callable(Scene *scene, const Term *callable, SketchCall call);
/* `given` has the addresses of a callable and of its arguments, as std::bind and std::thread take them. */
const Term *scene_call_forwarded(Scene *scene, const Arguments *given, SketchCall call);
/* Where the sketch does not know the pointer, the call graph's `any` speaks, but of no particular object. */
const Term *scene_call_pointer(Scene *scene, const Term *pointer, Function *any, SketchCall call);

/* library.c */
const Term *scene_call_outside(Scene *scene, const Op *op, const SketchCall *call);
/* A library's code hands on the object that it is about to destroy, as a deleter's last argument. */
void scene_pass_owned(Scene *scene, SketchCall call);
