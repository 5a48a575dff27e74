package main

type ownerCmd struct{}
