package main

type gateCmd struct{}
