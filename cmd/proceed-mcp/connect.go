package main

type connectCmd struct{}
