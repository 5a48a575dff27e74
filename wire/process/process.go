// Package process looks at other processes: whether they still run, and who started them.
package process

import "os"

// Namespace differs between two processes of one machine to which an id means different things, as in a container.
func Namespace() string {
	name, _ := os.Readlink("/proc/self/ns/pid") // other systems have only one
	return name
}

// Ancestors lists this process's parent, its parent, and so on.
func Ancestors() (ids []int) {
	const most = 8
	for id := os.Getppid(); len(ids) < most; {
		words, parent := Command(id)
		if len(words) == 0 {
			break
		}
		ids, id = append(ids, id), parent
	}
	return ids
}
