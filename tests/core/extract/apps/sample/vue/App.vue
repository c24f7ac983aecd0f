<script setup>
import { defineAsyncComponent } from "vue";
import { ADMIN, firm } from "../settings.js";

const Notice = defineAsyncComponent(() => import("./Notice.vue"));
const isAdmin = localStorage.user === ADMIN;
const details = [
  { label: "Téléphone", value: firm.contact.phone },
  { label: "E-mail", value: firm.contact.email },
];
</script>
<template>
  <h1>{{ firm.name }}</h1>
  <p v-if="isAdmin">Bonjour</p>
  <input placeholder="vous.meme@orange.fr" />
  <Notice />
  <footer><p v-for="detail in details">{{ detail.label }} : {{ detail.value }}</p></footer>
</template>
