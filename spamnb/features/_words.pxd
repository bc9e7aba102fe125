cimport cython

from spamnb.models.counting._vocabulary cimport Code


@cython.final
cdef class TokenWriter:
    # Two drafts, each a prefix and a word, and then from LINES to `end` the tokens.
    cdef unsigned char[::1] out
    cdef size_t prefix_length, end, count, limit
    cdef Code prefix_code
    # The hash codes of the tokens so far, and 0 in a free slot.
    cdef Code[::1] slots
    # The text being broken into words, a zero, and room for a word.
    cdef unsigned int[::1] text
    cdef bint repeats
    cdef readonly bint saw_spaced_syllables

    cdef inline size_t put(self, size_t at, unsigned int c) except 0
    cdef inline unsigned char* span(self, size_t at, size_t length) except NULL
    cdef inline size_t put_piece(self, size_t at, str piece, size_t most=*) except 0
    cdef inline size_t copy(self, size_t to, size_t start, size_t stop) except 0
    cdef inline Code extend(self, Code code, size_t start, size_t stop) except? 0
    cdef inline bint admit(self, Code code) except -1
    cdef inline int keep(self, size_t stop) except -1
    cdef int grow(self) except -1
    cdef inline int set_prefix(self, str prefix) except -1
    cdef inline size_t begin(self) except 0
    cdef inline int finish(self, size_t stop) except -1
    cpdef add(self, str prefix, tokens)
    cdef neighbours(self, str prefix, list pieces)
    cpdef words(self, str prefix, str text, bint pairs=*, bint punctuation=*)
    cdef inline size_t put_word(self, size_t word, size_t start, size_t* stop, bint is_secret) except 0
    cdef inline Py_ssize_t end_of_long_number(self, size_t at) except -1
    cdef int character_pairs(self, Py_ssize_t before, size_t start, size_t stop, bint is_word) except -1
    cpdef shape(self, str prefix, str text, bint by_word=*)
