package main

const (
	postFields = `id content createdAt ... on Blog { title } author { id name avatarUrl }`

	pageQuery = `{ feed(first: 20) { minTime offset nodes { ` + postFields + ` } } }`

	publishedText = `We finally walked to the river this morning, and took the small train back. ` +
		`The garden is quiet again, and there was bread and coffee in the library's kitchen.`

	publishQuery = `mutation { publishBlog(input: {title: "A generated post", content: "` + publishedText + `"}) { blog { id } } }`

	postgraphileQuery = `{ feed { nodes { id: publicId content createdAt title author { id: publicId name avatarUrl } } } }`
)

const pageSize = 20
