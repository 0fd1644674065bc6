/* A CPython extension that writes each collection to gcscope's log.
 *
 * A callback written in Python would change the program. A signal that arrives during a collection
 * would be handled inside the callback, where KeyboardInterrupt and SystemExit are ignored. Other
 * threads would run inside it too, and their time would count as the pause's.
 *
 * It uses only functions of the stable ABI, so one build serves every version. */

#include "../common/hook.h"
#include <stdarg.h>

typedef struct PyObject PyObject;
typedef struct {
    const char *name;
    PyObject *(*function)(PyObject *self, PyObject *arguments);
    int flags;
    const char *doc;
} PyMethodDef;
enum { METH_VARARGS = 1 };

extern PyObject *PyExc_ImportError;
PyObject *Py_BuildValue(const char *format, ...);
void Py_DecRef(PyObject *object);
const char *Py_GetVersion(void);
PyObject *PyCFunction_NewEx(PyMethodDef *method, PyObject *self, PyObject *module);
PyObject *PyDict_GetItemString(PyObject *dictionary, const char *key);
void PyErr_Clear(void);
void PyErr_SetString(PyObject *type, const char *message);
PyObject *PyImport_ImportModule(const char *name);
long PyLong_AsLong(PyObject *number);
PyObject *PyObject_CallFunctionObjArgs(PyObject *callable, ...);
PyObject *PyObject_GetAttrString(PyObject *object, const char *name);
PyObject *PyTuple_GetItem(PyObject *tuple, ssize_t index);
int PyUnicode_CompareWithASCIIString(PyObject *text, const char *other);

#define SECONDS "%lld.%09lld"
#define AS_SECONDS(nanoseconds) (nanoseconds) / 1000000000, (nanoseconds) % 1000000000

static PyObject *get_threshold, *get_freeze_count;
static long thresholds[3];
static long long origin, began;
static unsigned long old_collections;
/* The process that has written its first line. It differs after a fork. */
static int pid;
static int has_exited;

__attribute__((format(printf, 2, 3))) static void say(long long time, const char *format, ...) {
    char line[512];
    int length = snprintf(line, sizeof line, "gcscope-python: pid %d @" SECONDS " ", pid, AS_SECONDS(time - origin));
    va_list values;
    va_start(values, format);
    length += vsnprintf(line + length, sizeof line - length, format, values);
    va_end(values);
    log_line(line, length);
}

static long number(PyObject *object) {
    return object ? PyLong_AsLong(object) : 0;
}

/* The member of `object` that is called `name`, or NULL. */
static PyObject *member(PyObject *object, const char *name) {
    PyObject *found = object ? PyObject_GetAttrString(object, name) : NULL;
    PyErr_Clear();
    return found;
}

static PyObject *call(PyObject *function, PyObject *argument) {
    PyObject *result = function ? PyObject_CallFunctionObjArgs(function, argument, NULL) : NULL;
    PyErr_Clear();
    return result;
}

/* Returns whether they have changed. */
static int read_thresholds(void) {
    int have_changed = 0;
    PyObject *tuple = call(get_threshold, NULL);
    for (int index = 0; tuple && index < 3; index++) {
        long threshold = number(PyTuple_GetItem(tuple, index));
        have_changed |= threshold != thresholds[index];
        thresholds[index] = threshold;
    }
    Py_DecRef(tuple);
    return have_changed;
}

static void say_start_once(void) {
    if (pid != getpid()) {
        const char *version = Py_GetVersion();
        pid = getpid();
        origin = now();
        old_collections = 0;
        read_thresholds();
        say(origin, "start, version %.*s, thresholds %ld %ld %ld\n", (int)strspn(version, "0123456789.abrc"), version,
            thresholds[0], thresholds[1], thresholds[2]);
    }
}

/* Counting the frozen objects takes as long as there are many. */
static void say_settings(int with_frozen) {
    int have_changed = read_thresholds();
    PyObject *frozen = with_frozen ? call(get_freeze_count, NULL) : NULL;
    if (frozen) {
        say(now(), "thresholds %ld %ld %ld, %ld frozen\n", thresholds[0], thresholds[1], thresholds[2], number(frozen));
    } else if (have_changed) {
        say(now(), "thresholds %ld %ld %ld\n", thresholds[0], thresholds[1], thresholds[2]);
    }
    Py_DecRef(frozen);
}

static PyObject *on_collection(PyObject *self, PyObject *arguments) {
    (void)self;
    long long ended = now();
    PyObject *phase = PyTuple_GetItem(arguments, 0), *facts = PyTuple_GetItem(arguments, 1);
    if (has_exited || !phase || !facts) {
        /* What the interpreter frees as it shuts down holds nobody up. */
    } else if (PyUnicode_CompareWithASCIIString(phase, "start") == 0) {
        say_start_once();
        began = now();
    } else if (began && pid == getpid()) {
        long generation = number(PyDict_GetItemString(facts, "generation"));
        long uncollectable = number(PyDict_GetItemString(facts, "uncollectable"));
        long unreachable = number(PyDict_GetItemString(facts, "collected")) + uncollectable;
        say(ended, "generation %ld, %ld unreachable, %ld uncollectable, " SECONDS "s elapsed\n", generation, unreachable,
            uncollectable, AS_SECONDS(ended - began));
        began = 0;
        old_collections += generation == 2;
        say_settings(generation == 2 && (old_collections & (old_collections - 1)) == 0);
    }
    PyErr_Clear();
    return Py_BuildValue("");
}

static PyObject *on_exit_of_program(PyObject *self, PyObject *arguments) {
    (void)self, (void)arguments;
    has_exited = 1;
    if (pid == getpid()) {
        say_settings(1);
        say(now(), "exit\n");
    }
    return Py_BuildValue("");
}

/* A module's definition is laid out differently in some builds. So this makes no module: it does
 * its work, and then fails. */
PyObject *PyInit_gcscope(void) {
    static PyMethodDef collection = {"gcscope_collection", on_collection, METH_VARARGS, NULL};
    static PyMethodDef ending = {"gcscope_exit", on_exit_of_program, METH_VARARGS, NULL};
    /* Further interpreters in the process are left out. */
    if (!pid) {
        PyObject *gc = PyImport_ImportModule("gc");
        get_threshold = member(gc, "get_threshold");
        get_freeze_count = member(gc, "get_freeze_count");
        call(member(PyImport_ImportModule("atexit"), "register"), PyCFunction_NewEx(&ending, NULL, NULL));
        find_log();
        say_start_once();
        call(member(member(gc, "callbacks"), "append"), PyCFunction_NewEx(&collection, NULL, NULL));
    }
    PyErr_SetString(PyExc_ImportError, "installed");
    return NULL;
}
