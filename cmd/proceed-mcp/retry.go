package main

type retryCmd struct{}
