package main

type unpairCmd struct{}
