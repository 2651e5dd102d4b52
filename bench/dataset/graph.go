package dataset

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// ReadGraph reads an undirected edge list: two whole numbers a line, with an optional header and #
// comments. Each edge is a follow both ways. It gives whom each user follows, under new, shuffled ids.
func ReadGraph(r io.Reader) ([][]int32, error) {
	index := map[int64]int{}
	var edges [][2]int
	lines := bufio.NewScanner(r)
	for n := 1; lines.Scan(); n++ {
		fields := strings.FieldsFunc(lines.Text(), func(c rune) bool { return c == ',' || unicode.IsSpace(c) })
		if len(fields) == 0 || strings.HasPrefix(fields[0], "#") {
			continue
		}
		ends, ok := parseEdge(fields)
		if !ok && n > 1 {
			return nil, fmt.Errorf("line %d is not two whole numbers", n)
		}
		if !ok || ends[0] == ends[1] {
			continue
		}
		for _, end := range ends {
			if _, known := index[end]; !known {
				index[end] = len(index)
			}
		}
		edges = append(edges, [2]int{index[ends[0]], index[ends[1]]})
	}
	if err := lines.Err(); err != nil {
		return nil, err
	}
	if len(edges) == 0 {
		return nil, errors.New("it has no edges")
	}

	shuffled := seeded(2).Perm(len(index))
	graph := make([][]int32, len(index))
	for _, edge := range edges {
		a, b := shuffled[edge[0]], shuffled[edge[1]]
		graph[a], graph[b] = append(graph[a], int32(b+1)), append(graph[b], int32(a+1))
	}
	for i := range graph {
		slices.Sort(graph[i])
		graph[i] = slices.Compact(graph[i])
	}
	return graph, nil
}

func parseEdge(fields []string) (ends [2]int64, ok bool) {
	if len(fields) != 2 {
		return ends, false
	}
	a, errA := strconv.ParseInt(fields[0], 10, 64)
	b, errB := strconv.ParseInt(fields[1], 10, 64)
	return [2]int64{a, b}, errA == nil && errB == nil
}
