//! The records of Go, .NET, Node.js, CPython and native images.
