package formula

import (
	"math"

	"github.com/expr-lang/expr/ast"
)

// arithmetic works out a formula, or a part of one, that has nothing but numbers. Most formulas are such, and a
// page runs one for hundreds of posts. This is many times faster than expr's machine, which allocates each value.
type arithmetic func(*Variables) float64

var numericVariables = map[string]arithmetic{
	"likes":           func(v *Variables) float64 { return float64(v.Likes) },
	"comments":        func(v *Variables) float64 { return float64(v.Comments) },
	"reposts":         func(v *Variables) float64 { return float64(v.Reposts) },
	"ageHours":        func(v *Variables) float64 { return v.AgeHours },
	"authorFollowers": func(v *Variables) float64 { return float64(v.AuthorFollowers) },
	"affinity":        func(v *Variables) float64 { return float64(v.Affinity) },
	"endorsements":    func(v *Variables) float64 { return float64(v.Endorsements) },
}

// arithmeticOf takes a node that expr has checked. It returns nil if the node has anything that needs expr's machine.
func arithmeticOf(node ast.Node) arithmetic {
	switch node := node.(type) {
	case *ast.IntegerNode:
		return func(*Variables) float64 { return float64(node.Value) }
	case *ast.FloatNode:
		return func(*Variables) float64 { return node.Value }
	case *ast.IdentifierNode:
		return numericVariables[node.Value]
	case *ast.UnaryNode:
		if node.Operator == "-" {
			return applied(func(x float64) float64 { return 0 - x }, node.Node) // Unlike -x, this gives no negative zero.
		}
	case *ast.BuiltinNode:
		if node.Name == "log2" {
			return applied(math.Log2, node.Arguments[0])
		}
	case *ast.CallNode:
		if function := mathFunctions[node.Callee.String()]; function != nil {
			return applied(function, node.Arguments[0])
		}
	case *ast.BinaryNode:
		return operation(node.Operator, arithmeticOf(node.Left), arithmeticOf(node.Right))
	}
	return nil
}

func applied(function func(float64) float64, argument ast.Node) arithmetic {
	x := arithmeticOf(argument)
	if x == nil {
		return nil
	}
	return func(v *Variables) float64 { return function(x(v)) }
}

func operation(operator string, a, b arithmetic) arithmetic {
	if a == nil || b == nil {
		return nil
	}
	switch operator {
	case "+":
		return func(v *Variables) float64 { return a(v) + b(v) }
	case "-":
		return func(v *Variables) float64 { return a(v) - b(v) }
	case "*":
		return func(v *Variables) float64 { return a(v) * b(v) }
	case "/":
		return func(v *Variables) float64 { return a(v) / b(v) }
	case "**", "^":
		return func(v *Variables) float64 { return math.Pow(a(v), b(v)) }
	}
	return nil
}
