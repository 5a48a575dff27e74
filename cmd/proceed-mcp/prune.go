package main

type pruneCmd struct{}
