// Package snapshot keeps copies of files that an act is about to destroy.
package snapshot
