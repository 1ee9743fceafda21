package admission

import "slices"

// lines holds one first-come-first-served line for each key in use. Whoever is
// at the front of a line holds what that line is for.
type lines[K comparable] map[K][]*Ticket

// join adds t at the back and reports whether that is also the front.
func (l lines[K]) join(key K, t *Ticket) bool {
	l[key] = append(l[key], t)
	return len(l[key]) == 1
}

// leave removes t, if it is there, and returns whoever that brings to the front.
func (l lines[K]) leave(key K, t *Ticket) *Ticket {
	i := slices.Index(l[key], t)
	if i < 0 {
		return nil
	}
	rest := slices.Delete(l[key], i, i+1)
	if len(rest) == 0 {
		delete(l, key)
		return nil
	}
	l[key] = rest
	if i > 0 {
		return nil
	}
	return rest[0]
}
