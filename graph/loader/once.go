package loader

import "sync"

// Once returns a value that is the same throughout a reply, such as one of the viewer's counts. Only the
// first call with a name calls load.
func Once[V any](l *Loaders, name string, load func() (V, error)) (V, error) {
	once, _ := l.once.LoadOrStore(name, sync.OnceValues(load))
	return once.(func() (V, error))()
}
