// A module of its own keeps the peers out of users' go.mod.
module github.com/pthreadpool/pthreadpool/bench

go 1.25.0

replace github.com/pthreadpool/pthreadpool => ../

require (
	github.com/pthreadpool/pthreadpool v0.0.0
	github.com/stretchr/testify v1.12.1
	golang.org/x/sys v0.47.0
)

require go.yaml.in/yaml/v3 v3.0.5 // indirect
