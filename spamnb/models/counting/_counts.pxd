from spamnb.models.counting._vocabulary cimport Vocabulary


cdef class Counts:
    cdef readonly Vocabulary vocabulary
    cdef unsigned int[::1] cells
    cdef public long long ham_total, spam_total, known

    cdef int cover_vocabulary(self) except -1
