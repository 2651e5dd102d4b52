package httpapi

import (
	"mime"
	"strconv"
	"strings"
)

const (
	mediaJSON     = "application/json"
	mediaResponse = "application/graphql-response+json"
	mediaEvents   = "text/event-stream"
)

// accepted is what an Accept header allows.
type accepted struct {
	json   string // the preferred of mediaJSON and mediaResponse, or empty
	events bool
}

func parseAccept(header string) accepted {
	if header == "" {
		return accepted{json: mediaJSON}
	}
	var a accepted
	var best float64
	for entry := range strings.SplitSeq(header, ",") {
		media, parameters, _ := mime.ParseMediaType(entry) // A malformed entry has no type, or no parameters.
		weight, err := strconv.ParseFloat(parameters["q"], 64)
		if err != nil {
			weight = 1
		}
		switch media {
		case mediaEvents:
			a.events = weight > 0
		case "*/*", "application/*":
			media, weight = mediaJSON, weight*0.999 // a named type wins a tie
			fallthrough
		case mediaJSON, mediaResponse:
			if weight > best {
				a.json, best = media, weight
			}
		}
	}
	return a
}

// isJSON reports whether a Content-Type is JSON in UTF-8.
func isJSON(contentType string) bool {
	if contentType == mediaJSON {
		return true
	}
	media, parameters, err := mime.ParseMediaType(contentType)
	charset := strings.ToLower(parameters["charset"])
	return err == nil && media == mediaJSON && (charset == "" || charset == "utf-8" || charset == "utf8")
}
