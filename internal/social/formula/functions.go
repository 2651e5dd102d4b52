package formula

import (
	"math"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/vm/runtime"
)

// builtins are the functions of expr that a formula may call. None of them makes a string or repeats its input.
var builtins = []string{
	"abs", "all", "any", "ceil", "count", "filter", "float", "floor", "int", "len", "log2", "map", "max", "mean", "min", "none", "round", "sum",
}

// mathFunctions take one number.
var mathFunctions = map[string]func(float64) float64{"exp": math.Exp, "ln": math.Log, "log10": math.Log10, "sqrt": math.Sqrt}

const distanceFunction = "distanceKm"

// functions returns the options that add Feedline's functions. Their arguments may be of any type, because
// metadata has none until it is read. ToFloat64 panics on what is not a number, which expr returns as an error.
func functions() []expr.Option {
	options := []expr.Option{expr.Function(distanceFunction, func(args ...any) (any, error) {
		return distanceKm(runtime.ToFloat64(args[0]), runtime.ToFloat64(args[1]), runtime.ToFloat64(args[2]), runtime.ToFloat64(args[3])), nil
	}, new(func(lat1, lon1, lat2, lon2 any) float64))}
	for name, function := range mathFunctions {
		options = append(options, expr.Function(name, func(args ...any) (any, error) {
			return function(runtime.ToFloat64(args[0])), nil
		}, new(func(any) float64)))
	}
	return options
}

// distanceKm returns the distance over the earth between two places, which are given in degrees. It is the haversine formula.
func distanceKm(lat1, lon1, lat2, lon2 float64) float64 {
	const earthRadiusKm, radians = 6371, math.Pi / 180
	north, east := math.Sin((lat2-lat1)*radians/2), math.Sin((lon2-lon1)*radians/2)
	haversine := north*north + math.Cos(lat1*radians)*math.Cos(lat2*radians)*east*east
	return 2 * earthRadiusKm * math.Asin(math.Sqrt(min(haversine, 1)))
}
