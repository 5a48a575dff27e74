package main

type hostedCmd struct{}
