from spamnb.models.counting._vocabulary cimport Vocabulary


cdef class Counts:
    cdef readonly Vocabulary vocabulary
    cdef unsigned int[::1] cells
    cdef readonly Py_ssize_t width
    cdef public list totals
    cdef public long long known

    cdef int cover_vocabulary(self) except -1
