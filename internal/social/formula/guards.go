package formula

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/vm/runtime"
)

// The type and the size of a value from metadata or params are known only when a formula runs. So each operation
// whose cost depends on them gets a guard: a call that fails the post before the operation can take long.

const (
	// maxSteps is how much a formula may read for one post. A step is one element of a list, or stepBytes of a string.
	maxSteps  = 10_000
	stepBytes = 16
	// parseSteps is the extra cost of float on a string. A few, such as "5e-324", take hundreds of times longer than most.
	parseSteps = 500
)

// A formula cannot call a guard itself, because these are not valid names.
const (
	readGuard   = "guard read"   // counts the steps of a value
	plainGuard  = "guard plain"  // also fails on a list or an object
	floatGuard  = "guard float"  // also counts parseSteps for a string
	addendGuard = "guard addend" // fails on a string
	equalGuard  = "guard equal"  // stands for ==
)

var (
	errTooManySteps = fmt.Errorf("the formula reads more than %d steps of lists and strings for this post", maxSteps)
	errComparison   = errors.New("a formula cannot compare lists or objects; compare their elements, their keys or their len")
	errLookup       = errors.New("a formula cannot look up a list or an object, only a plain value")
	errJoin         = errors.New("a formula cannot join strings")
)

// guardFunctions returns the options that define the guards. The first argument of each is the post's *Variables.
func guardFunctions() []expr.Option {
	return []expr.Option{
		expr.Function(readGuard, read),
		expr.Function(plainGuard, func(args ...any) (any, error) {
			if isCollection(reflect.TypeOf(args[1])) {
				return nil, errLookup
			}
			return read(args...)
		}),
		expr.Function(floatGuard, func(args ...any) (any, error) {
			if _, isString := args[1].(string); isString {
				args[0].(*Variables).steps += parseSteps
			}
			return read(args...)
		}),
		expr.Function(addendGuard, func(args ...any) (any, error) {
			if _, isString := args[1].(string); isString {
				return nil, errJoin
			}
			return args[1], nil
		}),
		expr.Function(equalGuard, func(args ...any) (any, error) {
			if isCollection(reflect.TypeOf(args[1])) && isCollection(reflect.TypeOf(args[2])) {
				return nil, errComparison
			}
			if _, isString := args[1].(string); isString {
				if _, err := read(args...); err != nil {
					return nil, err
				}
			}
			return runtime.Equal(args[1], args[2]), nil
		}),
	}
}

func read(args ...any) (any, error) {
	variables := args[0].(*Variables)
	if variables.steps += stepsOf(args[1]); variables.steps > maxSteps {
		return nil, errTooManySteps
	}
	return args[1], nil
}

// stepsOf counts nothing for an object, because no operation goes through one.
func stepsOf(value any) (steps int) {
	switch value := value.(type) {
	case float64:
	case string:
		return len(value) / stepBytes
	case []any:
		for _, element := range value {
			steps += 1 + stepsOf(element)
		}
	default:
		if list := reflect.ValueOf(value); list.Kind() == reflect.Slice {
			return list.Len()
		}
	}
	return steps
}

// isCollection reports whether a type is that of a list or an object.
func isCollection(t reflect.Type) bool {
	return t != nil && (t.Kind() == reflect.Slice || t.Kind() == reflect.Map || t.Kind() == reflect.Struct)
}

// guards adds the guards to a tree that expr has checked, and holds those that it has added. It does not go by
// expr's types, which take `x ? 1 : metadata.list` for a number.
type guards map[ast.Node]bool

func (g guards) Visit(place *ast.Node) {
	switch node := (*place).(type) {
	case *ast.MemberNode:
		g.wrap(plainGuard, &node.Property)
	case *ast.BuiltinNode:
		if node.Name == "float" && !g[node.Arguments[0]] {
			node.Arguments[0] = g.call(floatGuard, node.Arguments[0], node.Arguments[0])
		} else if !isLoop(node) && slices.Contains([]string{"int", "len", "max", "mean", "min", "sum"}, node.Name) {
			for i := range node.Arguments {
				g.wrap(readGuard, &node.Arguments[i])
			}
		}
	case *ast.BinaryNode:
		g.guardOperator(place, node)
	}
}

func (g guards) guardOperator(place *ast.Node, node *ast.BinaryNode) {
	switch hasSmall := isSmall(node.Left) || isSmall(node.Right); node.Operator {
	case "in":
		g.wrap(plainGuard, &node.Left)
		if _, isWritten := node.Right.(*ast.ArrayNode); !isWritten {
			g.wrap(readGuard, &node.Right)
		}
	case "contains":
		g.wrap(readGuard, &node.Left)
	case "<", "<=", ">", ">=", "startsWith", "endsWith":
		if !hasSmall {
			g.wrap(readGuard, &node.Right)
		}
	case "+":
		if !hasSmall {
			g.wrap(addendGuard, &node.Right)
		}
	case "==", "!=":
		if hasSmall {
			return
		}
		*place = g.call(equalGuard, node, node.Left, node.Right)
		if node.Operator == "!=" {
			*place = &ast.UnaryNode{Operator: "!", Node: *place}
			(*place).SetNature(*node.Nature())
		}
	}
}

// wrap puts an operand inside a guard. With ?: and a < b < c, a node is in the tree twice, and is wrapped once.
func (g guards) wrap(guard string, operand *ast.Node) {
	if !g[*operand] && !isSmall(*operand) {
		*operand = g.call(guard, *operand, *operand)
	}
}

// call returns a call of a guard, with the place and the type of the node that it replaces.
func (g guards) call(guard string, replaced ast.Node, arguments ...ast.Node) ast.Node {
	call := &ast.CallNode{Callee: &ast.IdentifierNode{Value: guard}, Arguments: append([]ast.Node{&ast.IdentifierNode{Value: "$env"}}, arguments...)}
	call.SetLocation(replaced.Location())
	call.SetNature(*replaced.Nature())
	g[call] = true
	return call
}

// isSmall reports whether a node is a plain value that is written out, or is sure to be a number.
func isSmall(node ast.Node) bool { return isPlainValue(node) || arithmeticOf(node) != nil }
