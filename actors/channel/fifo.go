package channel

type fifo[T any] []T

func (f *fifo[T]) push(item T) { *f = append(*f, item) }

// pushBounded drops the oldest item to stay within a length.
func (f *fifo[T]) pushBounded(item T, most int) {
	if len(*f) >= most {
		f.pop()
	}
	f.push(item)
}

// pop gives the zero value if the queue is empty.
func (f *fifo[T]) pop() (first T) {
	if len(*f) > 0 {
		first, (*f)[0] = (*f)[0], first
		*f = (*f)[1:]
	}
	return first
}
