// Package query turns what a client sent into an operation that is safe to run. It decodes, parses and validates
// the request, checks the limits on its size, and works out its cost, which is about the number of values that it
// can return. Results that depend only on the query's text are cached.
//
// gqlgen's executor makes the operation context, and its extensions provide persisted queries and introspection.
// We do the rest in an extension of our own, because gqlgen v0.17.98 falls short in these ways:
//
//   - It has no hook between parsing and validation, parts of which are quadratic. The limits on a
//     query's shape must come between them, so both are done here, with gqlgen's own parser.
//   - Its variables are coerced loosely: a string passes for an Int, a number for a String, and an
//     enum in any letter case. Its errors name no argument.
//   - Its ComplexityLimit walks the query on every request, needs a function for each paged field, and
//     cannot add up a batch.
//   - Its caches count entries and not bytes, and one query may take a megabyte.
//   - Its decoders turn invalid UTF-8 and half of a surrogate pair into U+FFFD, and lose the order of
//     the keys in a JSON variable.
package query
