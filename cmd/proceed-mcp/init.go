package main

type initCmd struct{}
