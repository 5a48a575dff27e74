package main

type pairCmd struct{}
