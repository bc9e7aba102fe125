cimport cython

cdef extern from *:
    void prefetch "__builtin_prefetch"(const void* address)

ctypedef unsigned long long Code

# In a list of token numbers: the empty line between two sections, and a token that has no number.
cdef enum:
    BREAK = -1
    UNKNOWN = -2


@cython.final
cdef class Vocabulary:
    cdef readonly Py_ssize_t size
    cdef unsigned char[::1] text
    cdef unsigned int[::1] starts
    cdef Code[::1] slots

    cdef inline int number(self, const unsigned char* line, size_t length, Code code, bint add) except -1
    cdef int make_room(self, size_t tokens, size_t length) except -1
