package main

type askCmd struct{}
