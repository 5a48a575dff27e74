package main

type hookCmd struct{}
