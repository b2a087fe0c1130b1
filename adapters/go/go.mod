module github.com/specdrift/specdrift/adapters/go

go 1.22
